// NVVM's own builtins and libdevice's functions, which libraries call in place of CUDA's.
#include <__clang_cuda_libdevice_declares.h>
#include <math_constants.h>

#include "check.h"

extern "C" __device__ unsigned __nvvm_get_smem_pointer(void*);

constexpr int kThreads = 96, kResults = 18;
constexpr unsigned kAll = 0xffffffff;

// The values are from the PTX ISA's definitions. 0x181f is its control word for segments of eight.
void expect(int t, unsigned* want) {
  const int lane = t % 32, first = t - lane;
  *want++ = lane;
  *want++ = 32;
  *want++ = (1u << lane) - 1;
  *want++ = ~0u << lane;
  *want++ = first + 5;
  *want++ = lane % 8 < 3 ? t : t - 3;
  *want++ = lane % 8 > 4 ? t : t + 3;
  *want++ = t ^ 17;
  *want++ = first == 32 ? 0xffffff00 : first ? kAll : 0;
  *want++ = (first == 64) * 100 + (first > 0) * 10 + (first != 32);
  *want++ = 0x11111111u << t % 4;
  *want++ = 32 * first + 496;
  *want++ = -first - 31;
  *want++ = kThreads - 40;
  *want++ = 0xff004491;
  *want++ = 9;
  *want++ = 101;
  *want++ = 20;
}

__global__ void threads(unsigned* results, unsigned* counter) {
  __shared__ int words[8];
  const int t = threadIdx.x;
  unsigned* out = results + t * kResults;
  *out++ = __nvvm_read_ptx_sreg_laneid();
  *out++ = __nvvm_read_ptx_sreg_warpsize();
  *out++ = __nvvm_read_ptx_sreg_lanemask_lt();
  *out++ = __nvvm_read_ptx_sreg_lanemask_ge();
  *out++ = __nvvm_shfl_sync_idx_i32(kAll, t, 5, 0x1f);
  *out++ = __nvvm_shfl_sync_up_i32(kAll, t, 3, 0x1800);
  *out++ = __nvvm_shfl_sync_down_f32(kAll, t, 3, 0x181f);
  *out++ = __nvvm_shfl_sync_bfly_i32(kAll, t, 17, 0x1f);
  *out++ = __nvvm_vote_ballot_sync(kAll, t >= 40);
  *out++ = __nvvm_vote_all_sync(kAll, t >= 40) * 100 + __nvvm_vote_any_sync(kAll, t >= 40) * 10 +
           __nvvm_vote_uni_sync(kAll, t >= 40);
  *out++ = __nvvm_match_any_sync_i32(kAll, t % 4);
  *out++ = __nvvm_redux_sync_add(t, kAll);
  *out++ = __nvvm_redux_sync_min(-t, kAll);
  __nvvm_bar_warp_sync(kAll);
  *out++ = __nvvm_bar0_popc(t >= 40);
  *out++ = __nvvm_prmt(0x44332291, 0x08070605, 0x8c30);
  *out++ = __nvvm_fns(0x248, 4, 2);
  *out++ = __nvvm_isspacep_shared(words) * 100 + __nvvm_isspacep_shared(results) * 10 +
           __nvvm_isspacep_global(results);
  *out++ = __nvvm_get_smem_pointer(words + 5) - __nvvm_get_smem_pointer(words);
  __nvvm_atom_inc_gen_ui(counter, 9);
}

// Each is exact, and is given 1 at run time.
// clang-format off
#define EACH_NUMBER(apply)                                      \
  apply(__nv_fadd_ru(x, 0x1p-30f), 1 + 0x1p-23)                 \
  apply(__nv_dsqrt_rd(2 * x), 0x1.6a09e667f3bccp0)              \
  apply(__nv_float2int_rz(x * 1e20f), INT_MAX)                  \
  apply(__nv_int2float_ru(16777216 + int(x)), 16777218)         \
  apply(__nv_half2float(__nv_float2half_rn(2048 + x)), 2048)    \
  apply(__nv_byte_perm(0x4400 + int(x), 0, 0x4401), 0x144)      \
  apply(__nv_mul24(0x7fffffff, 3 * int(x)), -3)                 \
  apply(__nv_llround(-2.5 * x), -3)                             \
  apply(__nv_isinfd(1 / (x - 1.0)), 1)                          \
  apply(__nv_jn(3, x - 1), 0)                                   \
  apply(__nv_powif(3 * x, 2), 9)                                \
  apply(__nvvm_mul_rz_f(3 * x, 1 + 0x1p-23f), 3 + 0x1p-22)      \
  apply(__nvvm_ex2_approx_ftz_f(3 * x), 8)                      \
  apply(__nvvm_saturate_f(-x), 0)                               \
  apply(__float_as_uint(CUDART_NAN_F), 0x7fffffff)              \
  apply(__double2hiint(CUDART_NAN), int(0xfff80000))            \
  apply(CUDART_PI_F * x, float(M_PI))
// clang-format on

__global__ void numbers(double* out, float x) {
#define COMPUTE(call, value) *out++ = call;
  EACH_NUMBER(COMPUTE)
}

struct alignas(8) Pair {
  int first, second;
};

struct Counters {
  int sum, least, published, seen;
  unsigned bits;
  unsigned long wide;
  float real;
  unsigned short swaps;
  unsigned char byte;
  Pair pair, old;
};

__global__ void ordered(Counters* c) {
  const int t = threadIdx.x;
  __nv_atomic_add(&c->sum, t, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_BLOCK);
  __nv_atomic_fetch_min(&c->least, -t, __NV_ATOMIC_ACQ_REL, __NV_THREAD_SCOPE_DEVICE);
  __nv_atomic_xor(&c->bits, 1u << t % 31, __NV_ATOMIC_SEQ_CST);
  __nv_atomic_sub(&c->wide, 1ul << 33, __NV_ATOMIC_RELEASE);
  __nv_atomic_fetch_sub(&c->real, 0.5f, __NV_ATOMIC_RELAXED);
  unsigned short old = __nv_atomic_load_n(&c->swaps, __NV_ATOMIC_RELAXED);
  while (!__nv_atomic_compare_exchange_n(&c->swaps, &old, old + 1, true, __NV_ATOMIC_ACQUIRE,
                                         __NV_ATOMIC_RELAXED)) {
  }
  if (t == 0) {
    Pair pair = {3, 4};
    __nv_atomic_exchange(&c->pair, &pair, &c->old, __NV_ATOMIC_RELAXED);
    c->published = 7;
    __nv_atomic_store_n(&c->byte, 1, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_BLOCK);
  } else if (t == 1) {
    while (!__nv_atomic_load_n(&c->byte, __NV_ATOMIC_RELAXED)) continue;
    __nv_atomic_thread_fence(__NV_ATOMIC_ACQUIRE);
    c->seen = c->published;
  }
}

void check_atomic_builtins() {
  Counters* c = managed<Counters>(1);
  c->pair = {1, 2};
  ordered<<<1, 64>>>(c);
  finish_kernels();
  CHECK(c->sum == 63 * 32 && c->least == -63 && c->bits == 3 && c->wide == -(64ul << 33));
  CHECK(c->real == -32 && c->swaps == 64 && c->seen == 7);
  CHECK(c->pair.second == 4 && c->old.first == 1);
}

int main() {
  check_atomic_builtins();
  unsigned* results = managed<unsigned>(kThreads * kResults + 1);
  double* values = managed<double>(32);
  threads<<<1, kThreads>>>(results + 1, results);
  numbers<<<1, 1>>>(values, 1);
  finish_kernels();

  CHECK(*results++ == kThreads % 10);
  for (int t = 0; t < kThreads; t++) {
    unsigned want[kResults];
    expect(t, want);
    for (int i = 0; i < kResults; i++) check(*results++ == want[i], "result", i, "of a thread");
  }
#define COMPARE(call, value) check(*values++ == (value), __FILE__, __LINE__, #call);
  EACH_NUMBER(COMPARE)
  return verdict();
}
