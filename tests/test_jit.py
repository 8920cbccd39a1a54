"""Programs without machine code for their GPU, whose kernels are compiled as they are launched."""

import json

import pytest
from in_process import run_here

# The table makes the file large enough to be compiled in parts.
TABLE = ", ".join(str(n * 2654435761 % 2**32) for n in range(30_000))
SOURCE = (
    f"static const __device__ unsigned table[] = {{{TABLE}}};"
    + r"""
#include <cstdio>
static const __device__ int marks[2] = {5, 6};
__device__ int named = 1;
static __device__ int hidden;
__managed__ int managed = 10;
__constant__ int fixed, unused;
struct Notes { const int* mark; int (*step)(int); const int* constant; };

static __device__ __noinline__ unsigned read(const unsigned* from, int at) { return from[at]; }
__device__ int twice(int x) { return 2 * x; }
__global__ void look_up(unsigned* out, int at) { *out = read(table, at); }
__global__ void add(int by) { named += by, hidden += by, managed += by; }
__global__ void show_hidden(unsigned* out) { *out = hidden; }
__global__ void note(Notes* notes) { *notes = {marks, twice, &fixed}; }
__global__ void compare(Notes* notes, unsigned* out) { *out = notes->mark == marks; }
__global__ void call(Notes* notes, unsigned* out) { *out = notes->step(21); }
__global__ void place(Notes* notes, unsigned* out) { *out = __isConstant(notes->constant); }
__global__ void place_by_ptx(Notes* notes, unsigned* out) {
  unsigned is;
  asm("{ .reg .pred p; isspacep.const p, %1; selp.u32 %0, 10, 0, p; }"
      : "=r"(is) : "l"(notes->constant));
  *out += is;
}
__global__ void unsupported() { asm volatile("wgmma.fence.sync.aligned;"); }

int main(int count, char**) {
  unsigned* out;
  Notes* notes;
  cudaMallocManaged(&out, 5 * sizeof *out);
  cudaMalloc(&notes, sizeof *notes);
  if (count > 1) unsupported<<<1, 1>>>();
  if (cudaGetLastError()) return 3;
  look_up<<<1, 1>>>(out, 29999);
  add<<<1, 1>>>(2);
  show_hidden<<<1, 1>>>(out + 1);
  note<<<1, 1>>>(notes);
  compare<<<1, 1>>>(notes, out + 2);
  call<<<1, 1>>>(notes, out + 3);
  place<<<1, 1>>>(notes, out + 4);
  place_by_ptx<<<1, 1>>>(notes, out + 4);
  int copy;
  cudaMemcpyFromSymbol(&copy, named, sizeof copy);
  printf("%u %u %u %u %u %d %d", out[0], out[1], out[2], out[3], out[4], copy, managed);
  return cudaDeviceSynchronize();
}"""
)
RESULT = f"{29999 * 2654435761 % 2**32} 2 1 42 11 3 12"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("without machine code")
    (folder / "main.cu").write_text(SOURCE)
    run_here("build", "main.cu", "--target", "gfx90a", "--jit", "-o", "app", cwd=folder)
    return folder


@pytest.mark.parametrize("gpu", ["mi210", "rx7900xtx"])
def test_kernels_share_their_state_and_are_compiled_once(crosswave, folder, gpu):
    first = crosswave("run", "--gpu", gpu, "app", cwd=folder)
    second = crosswave("exec", "--gpu", gpu, "env", "CROSSWAVE_PYTHON=/no", "./app", cwd=folder)

    assert (first.stdout, second.stdout, second.stderr) == (RESULT, RESULT, "")


def test_an_unsupported_kernel_fails_only_its_own_launch(crosswave, folder):
    done = crosswave("run", "--gpu", "mi210", "app", "--", "again", cwd=folder, status=3)

    assert "wgmma" in done.stderr


def test_the_program_has_only_ir_which_names_no_device_function(crosswave, folder):
    report = json.loads(crosswave("inspect", "--json", "app", cwd=folder).stdout)
    ir = crosswave("inspect", "--ir", "app", cwd=folder).stdout

    assert '"code-object"' not in json.dumps(report)
    assert "look_up" in ir
    assert "twice" not in ir


def test_jit_needs_the_ir(crosswave, folder):
    words = "build", "main.cu", "--target", "gfx90a", "--jit", "--no-ir"

    assert "no device code" in crosswave(*words, cwd=folder, status=1).stderr


def test_code_that_an_earlier_version_compiled_is_not_used_after_a_new_build(tmp_path, monkeypatch):
    (tmp_path / "k.cu").write_text("__global__ void k(int* p) { *p = 1; }")
    for version in "12":
        for module in ("steps", "nvvm"):
            monkeypatch.setattr(f"crosswave.build.{module}.own_code", version.__str__)
        run_here("--jit", "-fatbin", "k.cu", "-o", version, command="crosswave-nvcc", cwd=tmp_path)

    assert (tmp_path / "1").read_bytes() != (tmp_path / "2").read_bytes()
