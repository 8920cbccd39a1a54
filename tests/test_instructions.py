"""Single instructions in assembly, with those on which AMD's manuals are wrong or silent.

docs/machine-code.md lists the latter.
"""

import numpy as np
import pytest

import crosswave as api

SOURCE = r"""#include <hip/hip_runtime.h>
typedef unsigned Words __attribute__((ext_vector_type(4)));
__device__ Words buffer_at(const void* start, unsigned bytes) {
  return {unsigned(size_t(start)), unsigned(size_t(start) >> 32), bytes, 0x20000};
}
extern "C" {
// What a compiler emits for a division, without the last step that would hide a wrong scale.
__global__ void scaled_quotient(float* out, const float* n, const float* d) {
  const int t = threadIdx.x;
  bool unused, is_scaled;
  const float below = __builtin_amdgcn_div_scalef(n[t], d[t], false, &unused);
  const float above = __builtin_amdgcn_div_scalef(n[t], d[t], true, &is_scaled);
  const float inverse = __builtin_amdgcn_rcpf(below), guess = above * inverse;
  out[t] = __builtin_amdgcn_div_fmasf(fmaf(-below, guess, above), inverse, guess, is_scaled);
}
__global__ void fixed_up(float* out, float estimate, float d, float n) {
  *out = __builtin_amdgcn_div_fixupf(estimate, d, n);
}
__global__ void doubled(float* out, float x) {
  asm volatile("v_add_f32_e64 %0, %1, %1 mul:2" : "=v"(*out) : "v"(x));
}
__global__ void from_buffer(Words* out, const unsigned* in, const int* offsets) {
  asm volatile("buffer_load_dwordx4 %0, %1, %2, 0 offen\n s_waitcnt vmcnt(0)"
               : "=v"(out[threadIdx.x]) : "v"(offsets[threadIdx.x]), "s"(buffer_at(in, 24)));
}
__global__ void through_shared(unsigned* out, const unsigned* in) {
  __shared__ unsigned cells[64];
  const unsigned start = size_t((__attribute__((address_space(3))) unsigned*)cells);
  asm volatile("s_mov_b32 m0, %2\n s_nop 0\n buffer_load_dword %0, %1, 0 offen lds\n"
               "s_waitcnt vmcnt(0)"
               :: "v"(8 * threadIdx.x), "s"(buffer_at(in, 400)), "s"(start) : "memory");
  out[threadIdx.x] = cells[threadIdx.x];
}
__global__ void reread(int* cells, int value) {
  int found;
  cells[0] = value;
  asm volatile("s_waitcnt vmcnt(0)\n s_dcache_inv\n s_load_dword %0, %1, 0\n s_waitcnt lgkmcnt(0)"
               : "=s"(found) : "s"(cells) : "memory");
  cells[1] = found;
}
__global__ void to_halves(unsigned* out, const float* in) {
#define ROUND(mode)                                                                       \
  asm volatile("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 2, 2), " #mode "\n"                 \
               "v_cvt_f16_f32 %0, %1\n s_setreg_imm32_b32 hwreg(HW_REG_MODE, 2, 2), 0"    \
               : "=v"(out[64 * (mode - 1) + threadIdx.x]) : "v"(in[threadIdx.x]));
  ROUND(1) ROUND(2) ROUND(3)
}
// As rocBLAS jumps far. The addition is v_add_u32 v0, 7, 5 with its unused source filled.
__global__ void far_jump(int* out) {
  asm volatile("v_mov_b32 v0, 1\n s_getpc_b64 s[20:21]\n s_add_i32 s22, far%=, 4\n"
               "s_add_u32 s20, s20, s22\n s_addc_u32 s21, s21, 0\n s_setpc_b64 s[20:21]\n"
               "s_trap 2\n far%=: .long 0xd1340000, 0x02010a87\n v_mov_b32 %0, v0"
               : "=v"(*out) :: "v0", "s20", "s21", "s22", "scc");
}
}
"""


@pytest.fixture(scope="module")
def kernels():
    return api.compile(SOURCE, gpu="mi210", emulate="isa")


def floats(*values):
    return np.array(values, np.float32)


@pytest.mark.parametrize(
    ("numerator", "denominator"),
    [(1.25, 1.5 * 2.0**127), (3e-38, 1e3), (3e37, 0.125)],
    ids=["a huge denominator is scaled down", "a small sum is scaled down", "a large one up"],
)
def test_the_scaling_of_a_division_is_undone(kernels, numerator, denominator):
    out, n, d = floats(0), floats(numerator), floats(denominator)

    kernels.scaled_quotient(1, 1, (out, n, d))

    np.testing.assert_array_max_ulp(out, n / d, 1)


def test_an_estimate_that_is_no_number_means_an_overflow(kernels):
    kernels.fixed_up(1, 1, (out := floats(0), np.nan, -2.0, 1.0))

    assert out[0] == -np.inf


def test_a_result_is_not_scaled_in_ieee_mode(kernels):
    kernels.doubled(1, 1, (out := floats(0), 1.5))

    assert out[0] == 3


def test_a_buffers_range_is_checked_for_each_word_and_does_not_wrap(kernels):
    out, words = np.ones((3, 4), np.uint32), np.arange(1, 9, dtype=np.uint32)

    kernels.from_buffer(1, 3, (out, words, np.array([0, 16, -1], np.int32)))

    assert out.tolist() == [[1, 2, 3, 4], [5, 6, 0, 0], [0, 0, 0, 0]]


def test_a_load_may_go_straight_to_shared_memory(kernels):
    out, words = np.zeros(64, np.uint32), np.arange(1, 129, dtype=np.uint32)

    kernels.through_shared(1, 64, (out, words))

    assert out.tolist() == [*words[:100:2], *[0] * 14]


def test_a_scalar_load_finds_what_the_kernel_stored(kernels):
    kernels.reread(1, 1, (cells := np.zeros(2, np.int32), 77))

    assert cells.tolist() == [77, 77]


def test_a_float_is_rounded_to_a_half_in_each_direction(kernels):
    values = floats(0, 1, 7e4, -7e4, 1e-9, -1e-9, *np.random.default_rng(0).normal(size=58))
    out = np.zeros((3, 64, 2), np.float16)

    kernels.to_halves(1, 64, (out.view(np.uint32), values))

    with np.errstate(over="ignore"):
        near = values.astype(np.float16)
    up = np.where(near < values, np.nextafter(near, np.float16(np.inf)), near)
    down = np.where(near > values, np.nextafter(near, np.float16(-np.inf)), near)
    np.testing.assert_array_equal(out[..., 0], [up, down, np.where(values < 0, up, down)])


def test_a_jump_may_be_written_by_hand_and_an_unused_field_be_filled(kernels):
    kernels.far_jump(1, 1, (out := np.zeros(1, np.int32),))

    assert out[0] == 12
