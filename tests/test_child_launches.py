"""Kernels that launch kernels. child_launches/main.cu has what CUDA's programming guide says."""

import re
from pathlib import Path

import pytest
from in_process import run_here
from marks import long

import crosswave as cw

SOURCES = Path(__file__).with_name("child_launches")
CHILD = "__global__ void child(int* flag) { *flag = 1; }\n"
WAITS_FOR_CHILD = f"""{CHILD}__global__ void parent(volatile int* flag) {{
  child<<<1, 1>>>((int*)flag);
  while (!*flag) continue;
}}
int main() {{ int* flag; cudaMalloc(&flag, 4); cudaMemset(flag, 0, 4); parent<<<1, 1>>>(flag); }}
"""


def build(folder, gpu, *flags):
    files = SOURCES / "main.cu", SOURCES / "other.cu"
    for words in (("-fatbin", files[1]), ("-rdc=true", *flags, *files, "-lcuda", "-lcudadevrt")):
        run_here(f"--offload-arch={gpu}", *words, command="crosswave-nvcc", cwd=folder)


@pytest.fixture(
    scope="module",
    params=[
        ("mi210", "mi210", ()),
        long(("rx7900xtx", "rx7900xtx", ("--default-stream=per-thread", "-G"))),
        long(("rx580", "mi300x", ())),
    ],
)
def done(request, crosswave, tmp_path_factory):
    (built_for, gpu, flags), folder = request.param, tmp_path_factory.mktemp("launches")
    build(folder, built_for, *flags)
    return crosswave("run", "--gpu", gpu, "./a.out", "--", "other.fatbin", cwd=folder)


def test_device_code_launches_kernels_as_in_cuda(done):
    assert done.stdout == "PASS\n"


def test_what_cannot_be_done_is_told_with_a_way_forward(done):
    assert done.stderr.count("raise cudaLimitDevRuntimePendingLaunchCount") == 1
    assert re.search("with_tail.* cannot be in a graph; launch it into a stream", done.stderr)
    assert re.search("launches kernels .* cannot be captured; launch it", done.stderr)


@pytest.mark.long
def test_the_checkers_see_the_order_of_parents_and_children(crosswave, tmp_path):
    build(tmp_path, "mi210")

    done = crosswave("run", "--gpu", "mi210", "--check", "./a.out", cwd=tmp_path)

    assert done.stdout == "PASS\n"


@pytest.mark.long
def test_a_parent_that_waits_for_its_child_is_a_deadlock(run_source):
    errors = run_source(WAITS_FOR_CHILD, status=1).stderr

    assert re.search("main.cu:4: kernel parent.* nothing can end\n.* only after its parent", errors)


@pytest.mark.parametrize(
    ("space", "call", "flags", "advice"),
    [
        ("__global__", "cudaDeviceSynchronize()", ["-rdc=true"], "cudaStreamTailLaunch"),
        ("__global__", "cudaGetLastError()", [], "-rdc=true"),
        long("__host__ __device__", "cudaDeviceSynchronize()", [], "cudaStreamTailLaunch"),
        long("__global__", "cudaDeviceReset()", ["-rdc=true"], "from the host"),
    ],
)
def test_a_call_that_device_code_lacks_is_refused_by_name(tmp_path, space, call, flags, advice):
    text = f"{CHILD}{space} void parent() {{ child<<<1, 1>>>(0); {call}; }}\n"
    caller = "__global__ void k() { parent(); }" * ("__device__" in space)
    (tmp_path / "k.cu").write_text(text + caller)

    errors = run_here("-c", *flags, "k.cu", command="crosswave-nvcc", cwd=tmp_path, status=1).stderr

    assert re.search(f"device code calls {call.removesuffix('()')}.*\n +hint: .*{advice}", errors)
    assert errors.count("hint:") == 1


@pytest.mark.long
def test_python_refuses_kernels_that_launch_kernels():
    with pytest.raises(cw.CrosswaveError, match="launches kernels"):
        cw.compile(CHILD + "__global__ void parent(int* flag) { child<<<1, 1>>>(flag); }")
