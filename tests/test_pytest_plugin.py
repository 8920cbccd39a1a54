"""The `crosswave_gpu` fixture, in a project of a user's."""

import re
import subprocess
import sys

import pytest

TESTS = """
import crosswave, numpy as np, pytest

SOURCE = "__global__ void lanes(int* out) { *out = __popcll(__ballot(1)); }"

def test_a_wave_has_32_lanes(crosswave_gpu):
    out = np.zeros(1, np.int32)
    crosswave.compile(SOURCE, gpu=crosswave_gpu, language="hip")(1, 64, (out,))
    assert out[0] == 32

@pytest.mark.crosswave_gpus("gfx1030")
def test_marked(crosswave_gpu):
    assert crosswave_gpu.wave_size == 32
"""


@pytest.fixture
def run_pytest(tmp_path):
    def run(*words, ini=""):
        (tmp_path / "test_mine.py").write_text(TESTS)
        (tmp_path / "pytest.ini").write_text(f"[pytest]\n{ini}")
        command = [sys.executable, "-m", "pytest", "--strict-markers", *words]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    return run


def test_a_wave_size_bug_fails_on_just_the_gpus_that_have_it(run_pytest):
    done = run_pytest("-v", ini="crosswave_gpus = mi210 rx7900xtx")

    assert set(re.findall(r"::test_(\S+) (PASSED|FAILED)", done.stdout)) == {
        ("a_wave_has_32_lanes[mi210]", "FAILED"),
        ("a_wave_has_32_lanes[rx7900xtx]", "PASSED"),
        ("marked[gfx1030]", "PASSED"),
    }


@pytest.mark.parametrize(
    ("words", "gpus"),
    [([], ["rx580", "mi210", "rx7900xtx"]), (["--crosswave-gpus=MI300X,real"], ["mi300x", "real"])],
)
def test_the_gpus_are_three_generations_unless_chosen(run_pytest, words, gpus):
    done = run_pytest("--collect-only", "-q", *words)

    assert re.findall(r"lanes\[(.*)\]", done.stdout) == gpus


def test_an_unknown_gpu_stops_the_run(run_pytest):
    done = run_pytest("--crosswave-gpus=mi211")

    assert done.returncode
    assert "did you mean mi210?" in done.stdout
