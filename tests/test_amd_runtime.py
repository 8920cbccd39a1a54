"""The emulator falls short where AMD's runtime does, so a mend in libcudart is seen to be needed.

The same programs pass as CUDA, in test_cases.py and test_programs.py.
"""

import re
from pathlib import Path

import pytest
from test_cases import CASES

import crosswave as cw

MENDS = Path(__file__).with_name("programs") / "mends.cu"
CARD_CASES = sorted(path.name for path in CASES.glob("card_*"))
CHECKS = re.findall(r"NAMED\((\w+)\),", MENDS.read_text())
# What each shows without its mend. The numbers are the errors that AMD's source returns.
SYMPTOMS = {
    "card_capture_cooperative": "the graph has 0 nodes",
    "card_copy_beside_capture": "copied = 906",
    "card_last_error": "the error was lost",
    "card_legacy_stream_event": "AMD's runtime would crash here",
    "card_managed_symbol": "sizeof seven) = 13",
    "card_printf_limit": "8 << 20) = 215",
    "too_much_shared_memory": "AMD's runtime would crash here",
    "cooperative_node": "leaves a cooperative launch out of a capture",
}


def as_plain_hip() -> str:
    """One program of them all, in which only the prefix of each name has changed."""
    texts = {case: (CASES / case / "main.cu").read_text() for case in CARD_CASES}
    texts["mends"] = MENDS.read_text().replace("<cooperative", "<hip/hip_cooperative")
    whole = "".join(f"namespace {name} {{\n{text}}}\n" for name, text in texts.items())
    whole = whole.replace("cuda", "hip").replace("PointerAttributes", "PointerAttribute_t")
    whole = whole.replace("DevAttr", "DeviceAttribute")
    includes = re.findall(r"#include <.*>\n", whole)
    calls = [f'if (!strcmp(words[1], "{case}")) return {case}::main();' for case in CARD_CASES]
    main = f"int main(int n, char** words) {{ {' '.join(calls)} return mends::main(n, words); }}"
    body = re.sub(r"#include <.*>\n", "", whole)
    return "".join(["#include <hip/hip_runtime.h>\n", *includes, body, main])


@pytest.fixture(scope="module")
def as_hip(crosswave, tmp_path_factory):
    """What each prints."""
    folder = tmp_path_factory.mktemp("hip")
    (folder / "all.hip").write_text(as_plain_hip())
    crosswave("build", "all.hip", "--target", "gfx90a", "-o", "all", cwd=folder)
    names = [*CARD_CASES, *CHECKS]
    script = f'for name in {" ".join(names)}; do ./all $name >$name 2>&1; echo "[$?]" >>$name; done'
    crosswave("exec", "--gpu", "mi210", "sh", "-c", script, cwd=folder)
    return {name: (folder / name).read_text() for name in names}


def test_each_fails_as_plain_hip(as_hip):
    assert len(as_hip) > 20
    for name, printed in as_hip.items():
        assert printed.endswith("[1]\n"), name
        assert SYMPTOMS.get(name, f"FAIL {name}") in printed


def test_occupancy_on_rdna_counts_the_shared_memory_of_one_compute_unit(run_source):
    """AMD's runtime divides 64 KiB by what a block uses, for a pair of units as for one."""
    program = """\
#include <hip/hip_runtime.h>
__global__ void nothing() {}
int main() {
  int blocks;
  if (hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, nothing, 32, 16 << 10)) return 1;
  printf("%d", blocks);
}
"""

    assert run_source(program, name="main.hip", gpu="rx7900xtx").stdout == "4"


@pytest.mark.parametrize(
    ("source", "calls"),
    [
        (CASES / "card_capture_cooperative/main.cu", ["cudaLaunchCooperativeKernel"]),
        (CASES / "card_legacy_stream_event/main.cu", ["cudaStreamLegacy"]),
        (CASES / "card_managed_symbol/main.cu", ["cudaMemcpyToSymbol", "cudaGetSymbolAddress"]),
        (CASES / "symbol_copy/main.cu", []),
        (CASES.parent / "programs/two_gpus/sharing.cu", ["cudaIpcOpenEventHandle"]),
    ],
)
def test_port_reports_what_only_libcudart_mends(tmp_path, source, calls):
    report = cw.port(source, tmp_path)

    lines = source.read_text().splitlines()
    places = [found.place for found in report.findings if found.code == "amd-runtime"]
    assert [re.match(r"\w+", lines[p.line - 1][p.column - 1 :])[0] for p in places] == calls
