"""`crosswave compare` finds the first launch whose results depend on the GPU."""

import json

import pytest

SOURCE = """\
#include <hip/hip_runtime.h>
#include <cstdlib>
__device__ int too_wide;
__global__ void prepare(float* values, float** link, int widest) {
  values[threadIdx.x] = (threadIdx.x + 1) * (1 + warpSize * 1e-7f);
  *link = values;
  if (warpSize > widest) too_wide = 7;
}
__global__ void sum_warps(float* sums, const float* values, int width) {
  float sum = values[threadIdx.x];
  for (int step = (width ? width : warpSize) / 2; step; step /= 2) sum += __shfl_xor(sum, step);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
}
int main(int, char** words) {
  float *values, *sums, **link;
  if (hipMalloc(&values, 512) || hipMalloc(&link, 8)) return 1;
  if (hipMalloc(&sums, 16)) return 1;
  prepare<<<1, 128>>>(values, link, words[2] ? 32 : 64);
  sum_warps<<<1, 128>>>(sums, values, 32);
  sum_warps<<<1, 128>>>(sums, values, atoi(words[1]));
  sum_warps<<<1, 128>>>(values, values, atoi(words[1]));
}
"""


@pytest.fixture(scope="module")
def compare(crosswave, tmp_path_factory):
    folder = tmp_path_factory.mktemp("compare")
    (folder / "sums.hip").write_text(SOURCE)

    def run(*words, gpus="rx7900xtx,mi210", status):
        return crosswave("compare", "--gpu", gpus, "sums.hip", *words, cwd=folder, status=status)

    return run


def test_the_first_launch_and_buffer_that_differ_are_named(compare):
    done = compare("--json", "-", "--", "0", status=1)

    (finding,) = json.loads(done.stdout)["findings"]
    assert (finding["launch"], finding["line"], finding["elements"]) == (3, 12, 4)
    assert [note["line"] for note in finding["notes"]] == [17, 20]
    values = {gpu: float(text) for gpu, text in finding["values"].items()}
    assert values == pytest.approx({"rx7900xtx": sum(range(33)), "mi210": sum(range(65))}, rel=1e-4)
    assert "launch 3, of kernel sum_warps" in done.stderr


def test_pointers_and_floats_within_the_tolerance_agree(compare):
    assert "no difference in 4 launches" in compare("--", "32", status=0).stderr


def test_a_buffer_that_only_one_gpu_writes_differs(compare):
    done = compare("--", "32", "narrow", status=1)

    assert "'too_wide' of 4 bytes: element 0 (byte 0) is 0 on rx7900xtx and 7 on" in done.stderr


def test_the_tolerance_can_be_narrowed(compare):
    done = compare("--rtol", "1e-7", "--atol", "0", "--", "32", status=1)

    assert "launch 1, of kernel prepare, leaves 128 different elements" in done.stderr


@pytest.mark.parametrize("gpus", ["mi210", "mi210,MI210"])
def test_two_gpus_are_needed(compare, gpus):
    assert "two or more different GPUs" in compare(gpus=gpus, status=2).stderr
