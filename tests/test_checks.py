"""`--check` reports each planted bug at its line, and nothing else."""

import json
import re
from functools import cache
from itertools import product
from pathlib import Path

import jsonschema
import pytest
import vendor
from in_process import run_here
from marks import long, needs

from crosswave.run.checking.findings import HINTS

PLANTED = Path(__file__).with_name("programs") / "planted"
BOTH_WAVE_SIZES = ["mi210", "rx7900xtx"]

ONE_PAST = """\
__global__ void fill(int* out, int n) {
  if (threadIdx.x <= n) out[threadIdx.x] = 1;
}
int main(int count, char**) {
  int* out;
  cudaMalloc(&out, 20 * sizeof(int));
  fill<<<1, 32>>>(out, 20);
  puts("done");
  return count - 1;
}
"""


def planted(name, label=""):
    lines = enumerate((PLANTED / name).read_text().splitlines(), 1)
    pattern = rf"// BUG (\S+){label and ' ' + label}$"
    return sorted((found[1], n) for n, line in lines if (found := re.search(pattern, line)))


@pytest.fixture(scope="module")
def check(crosswave):
    @cache
    def run(name, gpu, *words, status=1):
        command = ["run", "--check", "--json", "-", "--gpu", gpu, name, *words]
        done = crosswave(*command, cwd=PLANTED, status=status)
        return json.loads(done.stdout)["findings"], done.stderr

    return run


@pytest.mark.parametrize(
    ("name", "gpu"), [("memory.cu", "mi210"), *product(["order.cu", "lanes.cu"], BOTH_WAVE_SIZES)]
)
def test_each_planted_bug_is_reported_once_at_its_line(check, name, gpu):
    findings, _ = check(name, gpu)

    assert sorted((finding["code"], finding["line"]) for finding in findings) == planted(name)
    assert {finding["path"] for finding in findings} == {name}


@pytest.mark.parametrize("fault", ["lock", "flag", "null"])
def test_a_fault_that_ends_the_program_is_still_reported(check, fault):
    findings, _ = check("stuck.cu", "rx7900xtx", "--", fault)

    assert [(f["code"], f["line"]) for f in findings] == planted("stuck.cu", fault)


def test_code_for_32_lanes_is_reported_where_a_warp_has_64(check):
    findings, _ = check("native.cu", "mi210", "--warp", "native")

    assert sorted((f["code"], f["line"]) for f in findings) == planted("native.cu")


@pytest.mark.parametrize("words", [["mi210"], long(["rx7900xtx", "--warp", "native"])])
def test_code_for_32_lanes_is_right_where_a_warp_has_32(check, words):
    findings, _ = check("native.cu", *words, "--ignore", "warp-mask,race", status=0)

    assert findings == []


def test_a_race_within_a_warp_names_both_lanes_and_the_cure(check):
    findings, _ = check("lanes.cu", "mi210")
    in_warp, across = (
        next(f for f in findings if f["allocation"]["name"] == "row" and kernel in f["kernel"])
        for kernel in ("within_a_warp", "two_warps")
    )

    assert in_warp["thread"][0] + in_warp["other"]["thread"][0] == 31
    assert "__syncwarp" in in_warp["hint"]
    assert across["thread"][0] + across["other"]["thread"][0] == 63
    assert "__syncthreads" in across["hint"]


MIRROR = """\
#include <hip/hip_runtime.h>
__global__ void mirror(int* out) {
  __shared__ int row[64];
  row[threadIdx.x] = threadIdx.x;
  out[threadIdx.x] = row[63 - threadIdx.x];
}
int main() {
  int* out;
  (void)hipMalloc(&out, 256);
  mirror<<<1, 64>>>(out);
  return hipFree(out);
}
"""


def test_the_lanes_of_a_hip_kernel_are_in_lockstep(run_source):
    one_wave = run_source(MIRROR, "--check", name="main.hip", gpu="mi210")
    two_waves = run_source(MIRROR, "--check", name="main.hip", gpu="rx7900xtx", status=1)

    assert "found nothing" in one_wave.stderr
    assert re.search(r"main\.hip:5:.*\[race\]", two_waves.stderr)


def test_as_many_blocks_may_wait_for_each_other_as_the_gpu_holds(run_source):
    source = """__device__ volatile int turn = 23;
        __global__ void count_down() {
          if (threadIdx.x) return;
          while (turn != blockIdx.x) {}
          turn = turn - 1;
        }
        int main() { count_down<<<24, 64>>>(); return cudaDeviceSynchronize(); }"""

    assert "found nothing" in run_source(source, "--check", gpu="vega7").stderr


def test_every_kind_of_finding_is_planted_more_than_once():
    codes = re.findall(r"// BUG (\S+)", "".join(p.read_text() for p in PLANTED.glob("*.*")))

    assert {code for code in codes if codes.count(code) > 1} == set(HINTS)


@pytest.mark.parametrize("gpu", BOTH_WAVE_SIZES)
def test_right_code_that_resembles_the_bugs_draws_no_report(check, gpu):
    findings, log = check("innocent.cu", gpu, status=0)

    assert findings == []
    assert "PASS" in log


def test_a_race_names_both_parties(check):
    findings, _ = check("order.cu", "mi210")
    race = next(f for f in findings if "reused" in f["message"])

    assert race["kernel"] == race["other"]["kernel"] == "shared_races(int*, int const*)"
    assert race["thread"][0] + race["other"]["thread"][0] == 127
    assert race["other"]["line"] == race["notes"][0]["line"] == race["line"] - 1
    offset = 4 * race["thread"][0]
    assert race["allocation"] == {"kind": "shared", "name": "reused", "size": 512, "offset": offset}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checked") / "café & co"
    folder.mkdir()
    (folder / "one past.cu").write_text(ONE_PAST)
    return folder


def test_text_json_and_sarif_tell_the_same(crosswave, project):
    reports = ["--json", "found.json", "--sarif", "found.sarif", "--ignore", "leak"]
    for _ in range(2):  # An earlier report may be overwritten.
        done = crosswave(
            "run", "--check", "--gpu", "mi210", *reports, "one past.cu", cwd=project, status=1
        )

    (finding,) = json.loads((project / "found.json").read_text())["findings"]
    log = json.loads((project / "found.sarif").read_text())
    jsonschema.validate(log, json.loads(vendor.sarif_schema().read_text()))
    (result,) = log["runs"][0]["results"]
    assert done.stdout == "done\n"
    assert f"one past.cu:2:42: error: {finding['message']} [out-of-bounds]" in done.stderr
    assert "kernel fill, block (0, 0, 0), thread (20, 0, 0)" in finding["message"]
    assert f"{finding['address']} is byte 80 of a device allocation of 80" in finding["message"]
    notes = [(note["message"], note["line"]) for note in finding["notes"]]
    assert notes == [("allocated here", 6), ("launched here", 7)]
    assert result["message"]["text"].startswith(finding["message"])
    places = [each["physicalLocation"] for each in result["locations"] + result["relatedLocations"]]
    assert [place["region"]["startLine"] for place in places] == [2, 6, 7]


def test_the_programs_own_failure_keeps_its_status(crosswave, project):
    words = ["run", "--check", "--gpu", "mi210", "one past.cu", "--", "a", "b", "c"]

    assert "1 finding: 1 out-of-bounds" in crosswave(*words, cwd=project, status=3).stderr


@needs("g++")
def test_exec_checks_every_program_that_a_command_runs(crosswave, tmp_path):
    source = ONE_PAST.replace("= 1;", "= 1;  // crosswave: ignore[out-of-bounds]")
    (tmp_path / "a.cu").write_text(source)
    script = "nvcc a.cu -o a && cd / && $OLDPWD/a && $OLDPWD/a"

    done = crosswave(
        "exec", "--check", "--gpu", "mi210", "sh", "-c", script, cwd=tmp_path, status=1
    )

    assert re.findall(r"^(a.cu:\d+).*error.*\[(.*)\]", done.stderr, re.M) == [("a.cu:6", "leak")]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--json", "-"], "need --check"),
        (["--check", "--ignore", "leaks"], "no finding has the code 'leaks'"),
        (["--check", "--json", "-", "--sarif", "-"], "cannot go to the same place"),
        (["--check", "--json", "one past.cu"], "is not overwritten"),
    ],
)
def test_mistaken_options_are_refused(project, words, message):
    done = run_here("run", "--gpu", "mi210", *words, "one past.cu", cwd=project, status=None)

    assert done.returncode
    assert message in done.stderr
