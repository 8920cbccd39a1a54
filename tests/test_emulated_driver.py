"""AMD's own HIP and ROCr, on the emulated kernel driver."""

import re
import sys
from pathlib import Path

import pytest
from marks import long

from crosswave.toolchain.runtimes import NEWER_GLIBC, lacking_glibc

TESTS = Path(__file__).parent
OWN = TESTS / "on_driver"
DRIVER = "--emulate", "driver"


@pytest.mark.parametrize("gpu", ["rx7900xtx", *map(long, ("vega7", "rx6700xt", "rx9070xt"))])
def test_hips_textures_and_surfaces_agree_with_host_arithmetic(crosswave, gpu):
    assert crosswave("run", "--gpu", gpu, *DRIVER, OWN / "textures.hip").stdout == "PASS\n"


def test_the_last_blocks_of_a_grid_may_be_short(crosswave, tmp_path):
    words = "-fno-offload-uniform-block", "--offload-arch=gfx90a", OWN / "blocks.hip"
    crosswave("exec", "--gpu", "mi210", "hipcc", *words, cwd=tmp_path)

    assert crosswave("run", "--gpu", "mi210", *DRIVER, tmp_path / "a.out").stdout == "PASS\n"


def test_two_gpus_many_threads_and_two_processes_share_their_work(crosswave):
    words = "--gpu", "mi210", "--count", "2", TESTS / "programs/two_gpus/sharing.cu"

    assert crosswave("run", *DRIVER, *words, "--", "no forks").stdout == 2 * "PASS\n"


@pytest.mark.parametrize("name", ["mends", long("conditions")])
def test_program_passes(crosswave, name):
    done = crosswave("run", "--gpu", "mi210", *DRIVER, TESTS / "programs" / f"{name}.cu")

    assert done.stdout.splitlines()[-1] == "PASS"


FREED_LATER = r"""#include <cstdio>
#include <initializer_list>
__global__ void fill(int* p) { *p = 42; }
int main() {
  cudaStream_t stream;
  cudaGraph_t makes, frees;
  cudaGraphExec_t execs[2];
  cudaGraphNode_t node;
  int *kept, *brief, *plain, value = 0;
  cudaStreamCreate(&stream), cudaMalloc(&plain, 4), cudaGraphCreate(&frees, 0);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&kept, 4, stream), cudaMallocAsync(&brief, 4, stream);
  fill<<<1, 1, 0, stream>>>(kept);
  cudaFreeAsync(brief, stream), cudaStreamEndCapture(stream, &makes);
  cudaMemAllocNodeParams added = {.bytesize = 4};
  added.poolProps.allocType = cudaMemAllocationTypePinned;
  added.poolProps.location.type = cudaMemLocationTypeDevice;
  cudaGraphAddMemAllocNode(&node, makes, 0, 0, &added);
  cudaGraphInstantiate(&execs[0], makes), cudaGraphDestroy(makes);
  for (int* p : {plain, kept, kept, (int*)added.dptr})
    printf("%d ", cudaGraphAddMemFreeNode(&node, frees, 0, 0, p));
  cudaGraphInstantiate(&execs[1], frees), cudaGraphLaunch(execs[0], stream);
  cudaMemcpyAsync(&value, kept, 4, cudaMemcpyDeviceToHost, stream);
  printf("%d ", cudaGraphLaunch(execs[1], stream) ?: cudaStreamSynchronize(stream));
  printf("%d", value);
}
"""


@pytest.mark.parametrize("level", ["ir", "driver"])
def test_another_graph_frees_once_what_a_destroyed_one_allocated(run_source, level):
    assert run_source(FREED_LATER, "--emulate", level).stdout == "1 0 1 0 0 42"


FAULTS = r"""#include <cstdio>
__global__ void talks() { printf("%d from the GPU\n", 42); }
__global__ void strays(int* p) { *p = 1; }
__global__ void traps() { __trap(); }
int main(int, char** words) {
  int* other;
  cudaSetDevice(1), cudaMalloc(&other, 4), cudaSetDevice(0);
  if (*words[1] == 'p') talks<<<1, 1>>>();
  if (*words[1] == 'n') strays<<<1, 1>>>((int*)16);
  if (*words[1] == 'o') strays<<<1, 1>>>(other);
  if (*words[1] == 't') traps<<<1, 1>>>();
  return cudaDeviceSynchronize();
}
"""


def test_a_kernel_prints_through_amds_runtime(run_source):
    done = run_source(FAULTS, *DRIVER, "--count", "2", "--", "print", gpu="mi210")

    assert done.stdout == "42 from the GPU\n"


@pytest.mark.parametrize(
    ("what", "message"),
    [
        ("null", r"(?s)memory fault in kernel strays.*address 0x10,.*Memory access fault by GPU"),
        ("other", r"kernel strays.*memory of device 1 that device 0 may not reach"),
        ("trap", r"(?s)kernel traps.* trapped.*HSA_STATUS_ERROR_EXCEPTION"),
    ],
)
def test_a_fault_reaches_the_user_and_the_runtime(run_source, what, message):
    done = run_source(FAULTS, *DRIVER, "--count", "2", "--", what, gpu="mi210", status=None)

    assert done.returncode and re.search(message, done.stderr)


@pytest.fixture
def submit(crosswave):
    words = "exec", "--gpu", "mi210", *DRIVER, sys.executable, OWN / "packets.py"
    return lambda name: crosswave(*words, name, status=None)


def test_a_packet_completes_its_signal(submit):
    assert submit("barrier").stdout == "done\n"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("wild signal", "uses address 0x1238"),
        ("type", "a packet of type 4"),
        ("vendor", "a vendor's packet of format 99"),
        ("dimensions", "a dispatch of no dimensions"),
        ("block", "a block of (2000, 1, 1) threads"),
        ("shared", "1048576 bytes of shared memory"),
        ("descriptor", "a dispatch of 0x4560, which is no kernel"),
    ],
)
def test_a_bad_packet_ends_the_program_with_a_message(submit, name, message):
    done = submit(name)

    assert done.returncode and message in done.stderr and not done.stdout


IN_PYTHON = """import crosswave, numpy, pytest
source = "__global__ void triple(int* p) { p[threadIdx.x] *= 3; }"
numbers = numpy.arange(4, dtype="i4")
crosswave.compile(source, "triple", gpu="mi210", emulate="driver")(1, 4, (numbers,))
print(numbers, "libhsa-runtime64" in open("/proc/self/maps").read())
with pytest.raises(crosswave.CrosswaveError, match="has started as mi210"):
    crosswave.compile(source, gpu="mi300x", emulate="driver")
"""


@pytest.mark.parametrize("level", ["ir", "driver"])
def test_python_launches_through_amds_runtime(crosswave, level):
    """Under `exec`, as NumPy may otherwise load a C++ library that is too old for the runtime."""
    words = "exec", "--gpu", "mi210", "--emulate", level, sys.executable, "-c", IN_PYTHON

    assert crosswave(*words).stdout == "[0 3 6 9] True\n"


@pytest.mark.long
@pytest.mark.parametrize("level", ["isa", "driver"])
@pytest.mark.parametrize(("gpu", "wave_size"), [("gfx90a", "64"), ("gfx1100", "32")])
def test_what_triton_compiles_agrees_with_numpy(crosswave, gpu, wave_size, level, tmp_path):
    pytest.importorskip("triton")
    words = "--gpu", gpu, "--emulate", level, sys.executable, OWN / "with_triton.py", gpu, wave_size

    done = crosswave("exec", *words, env={"TRITON_CACHE_DIR": tmp_path})

    assert done.stdout.split() == ["add", "softmax", "matmul"]


@pytest.mark.long
@pytest.mark.skipif(bool(lacking_glibc(NEWER_GLIBC)), reason="AMD's libraries need a newer glibc")
@pytest.mark.parametrize("gpu", ["mi210", "rx7900xtx"])
@pytest.mark.parametrize(("name", "checks"), [("blas", 9), ("rand", 15), ("fft", 4)])
def test_amds_own_library_computes_right(crosswave, gpu, name, checks):
    newest = {"CROSSWAVE_RUNTIME": ""}
    crosswave("doctor", "--install", "--target", gpu, "--library", f"hip{name}", env=newest)
    words = sys.executable, OWN / "amd_libraries.py", "6", f"roc{name}"

    done = crosswave("exec", "--gpu", gpu, *DRIVER, *words, env=newest)

    assert len(done.stdout.splitlines()) == checks
