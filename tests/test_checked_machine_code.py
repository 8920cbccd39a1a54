"""`--check` on machine code finds what it says that it can, and nothing in right programs."""

import json
import re

import numpy as np
import pytest
from marks import long
from test_checks import ONE_PAST, PLANTED, planted
from test_machine_code import GENERATIONS, SERVICES

import crosswave as api

CHECK = "--check", "--emulate", "isa", "--json", "-"


def usually(*gpus):
    return pytest.mark.parametrize("gpu", [g if g in gpus else long(g) for g in GENERATIONS])


@pytest.fixture
def check(crosswave):
    def run(name, gpu, *words, status=1):
        done = crosswave("run", *CHECK, "--gpu", gpu, name, *words, cwd=PLANTED, status=status)
        return json.loads(done.stdout)["findings"]

    return run


def places(findings):
    return sorted((finding["code"], finding["line"]) for finding in findings)


@usually("mi210", "rx9070xt")
def test_each_use_before_its_wait_is_reported_and_no_other(check, gpu):
    is_rdna = gpu in ("rx6700xt", "rx7900xtx", "rx9070xt")

    findings = check("waits.hip", gpu)

    assert places(findings) == sorted(planted("waits.hip") + planted("waits.hip", "rdna") * is_rdna)
    wait = "s_wait_loadcnt 0" if gpu == "rx9070xt" else "s_waitcnt vmcnt(0)"
    assert re.match(r"use of v\d+ before the wait for its load", findings[0]["message"])
    assert wait in findings[0]["hint"]


# The lines of the planted bugs that machine code shows. docs/checks.md says why the rest do not.
SHOWN = {
    "memory.cu": {9, 10, 11, 12, 28, 43, 46, 47, 61, 63, 64, 65, 66, 67, 70, 79, 82, 108, 115, 133},
    "order.cu": {8, 13, 18, 24, 25, 35, 38, 41, 45, 68, 69, 93, 97, 99, 101},
}


@pytest.mark.parametrize(("name", "gpu"), [("order.cu", "rx7900xtx"), long("memory.cu", "mi210")])
def test_planted_bugs_are_reported_at_their_lines_and_nothing_else(check, name, gpu):
    found = set(places(finding for finding in check(name, gpu) if finding["line"]))

    assert found <= set(planted(name))
    assert SHOWN[name] <= {line for _, line in found}


@usually("rx7900xtx")
def test_right_code_that_looks_wrong_is_not_reported(check, gpu):
    ignored = ["--ignore", "unchecked"] * (gpu == "rx580")  # It has no cooperative launch.

    assert check("innocent.cu", gpu, *ignored, status=0) == []


def test_amds_printf_is_not_reported(run_source):
    source = '__global__ void say() { printf("from %d\\n", threadIdx.x); }\n'
    source += "int main() { say<<<2, 70>>>(); return cudaDeviceSynchronize(); }"

    done = run_source(source, *CHECK)

    assert done.stderr.count("from 69") == 2
    assert json.loads(done.stdout)["findings"] == []


@pytest.mark.long
@pytest.mark.parametrize("gpu", GENERATIONS[1:])
def test_amds_printf_heap_and_grid_barrier_are_not_reported(run_source, gpu):
    done = run_source(SERVICES, *CHECK, gpu=gpu)

    assert "55 and -10" in done.stderr
    assert json.loads(done.stdout)["findings"] == []


def test_the_report_says_what_was_not_looked_for(run_source):
    done = run_source(ONE_PAST, *CHECK, "--ignore", "leak", status=1)

    report = json.loads(done.stdout)
    assert places(report["findings"]) == [("out-of-bounds", 2)]
    assert report["findings"][0]["thread"] == [20, 0, 0]
    assert report["machine_code_launches"] == 1
    assert report["not_run"] == {"warp-mask": 1, "assumes-32-lanes": 1}
    assert "1 launch ran as machine code, where these were not looked for: warp-mask" in done.stderr


def test_a_built_program_has_lines_here_and_offsets_elsewhere(crosswave, tmp_path, elsewhere):
    (tmp_path / "main.cu").write_text(ONE_PAST)
    crosswave("build", "main.cu", "--target", "mi210", "-o", "app", cwd=tmp_path)
    words = "exec", "--gpu", "mi210", *CHECK, "--ignore", "leak", "./app"

    runs = [crosswave(*words, cwd=tmp_path, env=env, status=1) for env in (None, elsewhere)]

    ((here,), (there,)) = (json.loads(done.stdout)["findings"] for done in runs)
    assert (here["path"], here["line"]) == ("main.cu", 2)
    assert re.fullmatch(r"_Z4fillPii\+0x[0-9a-f]+", there["path"])


KERNELS = """
extern "C" __global__ void shift(int* to, const int* in) { to[threadIdx.x] = in[threadIdx.x + 1]; }
extern "C" __global__ void stop(int* out) { if (*out) __trap(); }
"""


def test_python_checks_machine_code():
    kernel = api.compile(KERNELS, "shift", gpu="mi210", emulate="isa", check=True)
    out, given = np.zeros(8, np.int32), np.arange(9, dtype=np.int32)

    kernel(1, 8, (out, given))
    with pytest.raises(api.CheckError) as raised:
        kernel(1, 8, (out, given[:8].copy()))

    (finding,) = raised.value.findings
    assert finding.code == "out-of-bounds"
    assert "void shift" in finding.excerpt.text


def test_an_error_of_a_plain_run_has_the_line_too():
    kernel = api.compile(KERNELS, "stop", gpu="mi210", emulate="isa")

    with pytest.raises(api.CrosswaveError, match=r"<source>:3, offset 0x\w+: .*trapped"):
        kernel(1, 1, (np.ones(1, np.int32),))


def test_amds_own_runtime_cannot_be_checked(run_source):
    done = run_source(ONE_PAST, "--check", "--emulate", "driver", status=1)

    assert "--emulate isa runs the same machine code" in done.stderr
