"""CUDA's limits on a launch, where AMD's are lower."""

import re
from pathlib import Path

import pytest
from in_process import run_here
from marks import long

SOURCES = Path(__file__).with_name("launch_limits")


@pytest.fixture(
    scope="module", params=[("mi210", ()), long(("rx580", ())), long(("rx7900xtx", ("-rdc=true",)))]
)
def done(request, crosswave, tmp_path_factory, elsewhere):
    """The program's run, from the IR that it carries."""
    (gpu, flags), folder = request.param, tmp_path_factory.mktemp("limits")
    for words in (
        ("-fatbin", "-DAS_MODULE", SOURCES / "kernels.cu"),
        (*flags, SOURCES / "main.cu", "-lcuda"),
    ):
        run_here(f"--offload-arch={gpu}", *words, command="crosswave-nvcc", cwd=folder)
    words = "--gpu", gpu, "./a.out", "--", "kernels.fatbin"
    return crosswave("run", *words, cwd=folder, env=elsewhere)


def test_a_launch_may_have_more_threads_and_shared_memory_than_the_gpu_takes(done):
    assert done.stdout == "PASS\n"


def test_a_kernel_that_cannot_have_a_twin_is_refused_with_the_reason(done):
    assert re.search("with_static.* 2.32 threads.* static variable.*\n  hint: ", done.stderr)
    assert re.search("with_pointer.* 2.32 threads.* function pointers.*\n  hint: ", done.stderr)
    assert re.search("with_pointer.* shared memory.* function pointers.*\n  hint: ", done.stderr)


def test_too_much_shared_memory_is_refused_with_both_amounts(done):
    told = r"with_tile asks for (\d+) bytes .* which (\d+) are dynamic, .* a block 65536"
    dynamic = 65001, 199000, 65003, 65004, 65005, 199006

    assert re.findall(told, done.stderr) == [(str(1024 + size), str(size)) for size in dynamic]


def test_too_much_static_shared_memory_fails_the_build_with_both_amounts(tmp_path):
    source = "__global__ void k(int* v) { __shared__ volatile int s[20000]; *v = s[*v]; }"
    (tmp_path / "k.cu").write_text(source)

    built = run_here("-c", "k.cu", command="crosswave-nvcc", cwd=tmp_path, status=1)

    assert "80000 bytes of shared memory, and this GPU gives a block 65536" in built.stderr
