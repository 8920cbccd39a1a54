"""NVIDIA's own Thrust, CUB and libcu++. The programs check their results against the host's."""

import re
from pathlib import Path

import pytest
from in_process import run_here
from marks import long

import crosswave as cw
from crosswave.cuda import cccl
from crosswave.cuda.level import Release

PROGRAMS = Path(__file__).with_name("programs")
GPUS = ("mi210", "rx580", "mi300x", "rx7900xtx")
NAMES = ("thrust_cub", "libcu", "cccl/warp", "cccl/block", "cccl/device")


def passes(crosswave, tmp_path, name, gpus, *options):
    program = tmp_path / "program"
    words = PROGRAMS / f"{name}.cu", "--target", ",".join(gpus), *options, "-o", program
    assert "warning" not in crosswave("build", *words).stderr
    for gpu in gpus:
        done = crosswave("run", "--gpu", gpu, "--check", "--ignore", "leak", program)
        assert done.stdout == "PASS\n"
        assert "found nothing" in done.stderr


def test_algorithms_match_the_host_and_are_clean(crosswave, tmp_path):
    passes(crosswave, tmp_path, "cccl/block", GPUS[:1])


@pytest.mark.long
@pytest.mark.parametrize("name", NAMES)
def test_they_do_so_on_each_kind_of_gpu(crosswave, tmp_path, name):
    passes(crosswave, tmp_path, name, GPUS)


@pytest.mark.long
@pytest.mark.parametrize("name", NAMES[1:])  # The first calls what CCCL 3 has removed.
def test_they_do_so_with_cccl_3(crosswave, tmp_path, name):
    passes(crosswave, tmp_path, name, GPUS[:1], "--cuda-version", "13")


@pytest.mark.long
@pytest.mark.parametrize("arch", ["sm_50", "sm_61", "sm_75", "sm_86"])
def test_cubs_tunings_for_other_architectures_work(crosswave, tmp_path, arch):
    words = f"-arch={arch}", "--offload-arch=gfx90a", PROGRAMS / "thrust_cub.cu", "-o", "app"
    crosswave(*words, cwd=tmp_path, command="crosswave-nvcc")

    assert crosswave("run", "--gpu", "mi210", "./app", cwd=tmp_path).stdout == "PASS\n"


@pytest.mark.long
@pytest.mark.parametrize("name", ["cccl/block", "cccl/device", "libcu"])
def test_cccl_keeps_its_own_warps_within_a_native_one(crosswave, tmp_path, name):
    passes(crosswave, tmp_path, name, GPUS[:1], "--warp", "native")


WIDTHS = """#include <cub/warp/warp_reduce.cuh>
using namespace cub;
template <int width> __device__ int sum(int x) {
  __shared__ typename WarpReduce<int, width>::TempStorage room[64 / width];
  return WarpReduce<int, width>(room[threadIdx.x / width]).Sum(x);
}
__global__ void kernel() {
  const int total = sum<WIDTH>(threadIdx.x), lanes = __popcll(__ballot_sync(~0u, true));
  const int last = __shfl_sync(~0u, total, 48);
  if (threadIdx.x == 0) printf("%d %d\\n", last, lanes);
}
int main() { kernel<<<1, 64>>>(); return cudaDeviceSynchronize(); }
"""


@pytest.mark.long
def test_a_collective_of_a_whole_native_warp_is_refused_and_a_narrower_one_works(run_source):
    refused = run_source(WIDTHS, "--warp", "native", "-DWIDTH=32", gpu="mi210", status=None)
    done = run_source(WIDTHS, "--warp", "native", "-DWIDTH=16", gpu="mi210")

    assert re.search(r"main\.cu:5:.*WarpReduce has 32 lanes", refused.stderr)
    assert done.stdout == f"{sum(range(48, 64))} 64\n"


@pytest.mark.parametrize("release", Release)
def test_a_projects_own_copy_takes_the_paths_for_clang_too(tmp_path, release):
    (tmp_path / "own").mkdir()
    for folder in cccl.include_folder(release).iterdir():
        (tmp_path / "own" / folder.name).symlink_to(folder)
    (tmp_path / "main.cu").write_text("""
        #include <cuda/std/type_traits>
        static_assert(_CCCL_CUDA_COMPILER(CLANG) && _CCCL_CUDACC_AT_LEAST(12, 9) && __NVCC__);
    """)

    for folders in (["-Iown"], []):
        words = *folders, "--offload-arch=gfx90a", "--cuda-version", release, "-c", "main.cu"
        run_here(*words, cwd=tmp_path, command="crosswave-nvcc")


@pytest.mark.parametrize("release", Release)
def test_no_file_that_is_licensed_for_nvidias_gpus_alone_is_installed(release):
    files = [path for path in cccl.include_folder(release).rglob("*") if path.is_file()]

    assert len(files) > 1000
    assert [path for path in files if b"NVIDIA SOFTWARE LICENSE" in path.read_bytes()] == []


@pytest.mark.parametrize("name", ["libcu", *map(long, ["thrust_cub", "ptx", "mma"])])
def test_a_ported_program_passes_on_amds_libraries_and_our_headers(crosswave, tmp_path, name):
    cw.port([PROGRAMS / f"{name}.cu", *PROGRAMS.glob("*.h")], tmp_path)

    words = "--offload-arch=gfx90a", f"{name}.cu", "-o", "app"
    crosswave(*words, cwd=tmp_path, command="crosswave-hipcc")

    assert crosswave("run", "--gpu", "mi210", "./app", cwd=tmp_path).stdout.endswith("PASS\n")
