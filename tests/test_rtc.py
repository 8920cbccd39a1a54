"""Programs that compile their kernels as they run."""

import time
from pathlib import Path

import pytest
from in_process import run_here

SOURCES = Path(__file__).with_name("driver")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    output = tmp_path_factory.mktemp("nvrtc") / "program"
    words = [SOURCES / "nvrtc.cpp", "-std=c++17", "-lnvrtc", "-lcuda", "-o", output]
    run_here(*words, command="crosswave-nvcc")
    return output


@pytest.mark.parametrize("gpu", ["mi210", "rx7900xtx"])
def test_one_program_compiles_for_whichever_gpu_it_runs_on(crosswave, program, gpu):
    assert crosswave("exec", "--gpu", gpu, program).stdout == "PASS\n"


def test_a_compilation_is_cached_until_a_header_changes(run_source, tmp_path):
    """The log holds the time of the compilation."""
    source = r"""
        #include <nvrtc.h>
        #include <stdio.h>
        int main() {
          nvrtcProgram program;
          char log[4096];
          nvrtcCreateProgram(&program, "#include \"on_disk.h\"", "k.cu", 0, 0, 0);
          nvrtcCompileProgram(program, 0, 0);
          nvrtcGetProgramLog(program, log);
          puts(log);
        }"""

    def log_with(word):
        (tmp_path / "on_disk.h").write_text(f'#pragma message("{word} " __TIME__)')
        return run_source(source, name="main.c").stdout

    first = log_with("one")
    time.sleep(1)

    assert "one" in first
    assert log_with("one") == first
    assert "two" in log_with("two")


def test_kernels_get_the_warp_of_the_host_code(run_source):
    source = """
        #include <nvrtc.h>
        int main() {
          nvrtcProgram program;
          nvrtcCreateProgram(&program, "static_assert(CW_WARP_LANES == 0);", 0, 0, 0, 0);
          return nvrtcCompileProgram(program, 0, 0);
        }"""

    run_source(source, "--warp", "native", name="main.c")
    run_source(source, name="main.c", status=6)


def test_without_crosswave_the_log_says_what_is_needed(crosswave, program):
    words = ["env", "CROSSWAVE_PYTHON=/no/python", program]

    done = crosswave("exec", "--gpu", "mi210", *words, status=1)

    assert "got no answer from Crosswave in /no/python" in done.stdout


def test_hiprtc_has_hips_meaning(crosswave, tmp_path):
    words = [SOURCES / "hiprtc.cpp", "-w", "-lhiprtc", "--offload-arch=gfx90a"]
    run_here(*words, command="crosswave-hipcc", cwd=tmp_path)

    done = crosswave("exec", "--gpu", "mi210", "./a.out", cwd=tmp_path)

    assert done.stdout == "164 0 HIPRTC_ERROR_COMPILATION\n"


@pytest.mark.parametrize("name", ["nvvm.cpp", "jit_link.cpp"])
def test_a_program_compiles_and_links_its_own_ir(crosswave, name):
    assert crosswave("run", "--gpu", "mi210", SOURCES / name).stdout == "PASS\n"
