// How inline PTX joins the C++ around it: operands, scopes, and nvcc's spellings.
#include "check.h"

// The compiler takes no notice of this.
#ifdef __CUDA_ARCH__
asm(".pragma \"nounroll\";");
#endif

__device__ int table[3] = {11, 22, 33};
extern __shared__ int dynamic[];

__device__ __forceinline__ void open_scope(int x) {
  asm volatile("{ .reg .pred odd; .reg .b32 t; and.b32 t, %0, 1; setp.ne.u32 odd, t, 0;" ::"r"(x));
}

__device__ int if_odd(int yes, int no) {
  asm volatile("selp.b32 %0, %0, %1, odd;" : "+r"(yes) : "r"(no));
  return yes;
}

__device__ __forceinline__ void close_scope() { asm volatile("}"); }

template <int bits>
__device__ int narrowed(int x) {
  asm("cvt.s32.s%1 %0, %0;" : "+r"(x) : "n"(bits));
  return x;
}

struct Upward {
  static constexpr char mode[] = ".rpi";
};

template <class Rounding>
__device__ int rounded(float x) {
  int whole;
  asm("cvt%1.s32.f32 %0, %2;" : "=r"(whole) : "C"(Rounding::mode), "f"(x));
  return whole;
}

#define LANE "mov.u32 %0, %laneid;"

constexpr int kSlots = 16;

__global__ void statements(int* all) {
  const int t = threadIdx.x;
  int* out = all + t * kSlots;

  asm(LANE : "=r"(out[0]));
  asm("{ .reg .b32 %r1, $x; mov.b32 %r1, 5; add.s32 $x, %r1, %1; mov.b32 %0, $x; }"
      : "=r"(out[1])
      : "r"(t));
  // clang-format off
  asm("sub.s32 %0, %2, %1;" : "=r"(out[2]) : "r"(1) "0"(t));
  // clang-format on

  int kept = 70, other = 80;
  asm("{ .reg .pred p; setp.lt.s32 p, %2, 2; @p mov.b32 %0, 7; @!p mov.b32 %1, 8; }"
      : "=r"(kept), "=r"(other)
      : "r"(t));
  out[3] = kept + other;

  open_scope(t);
  out[4] = if_odd(1, 2);
  open_scope(t + 1);
  out[5] = if_odd(1, 2);
  close_scope();
  out[6] = if_odd(3, 4);
  close_scope();

  out[7] = narrowed<8>(t + 250) + narrowed<16>(t + 65000);
  out[8] = rounded<Upward>(t + 0.25f);
#pragma unroll
  for (int i = -1; i < 1; i++)
    asm("ld.s32 %0, [%1 + %2];" : "=r"(out[10 + i]) : "l"(table + 1), "n"(4 * i));

  asm("ld.global.s32 %0, [table + 8];" : "=r"(out[11]));
  dynamic[t] = 3 * t;
  __syncthreads();
  asm volatile("ld.shared.s32 %0, [dynamic + 4];" : "=r"(out[12])::"memory");

  float hidden = t;
  int* pointer = out + 13;
  asm volatile("// only a comment" : "+f"(hidden), "+l"(pointer)::"memory");
  asm volatile("");
  *pointer = hidden;

  out[14] = 0;
  for (int turn = 0; turn < 2; turn++) {
    asm volatile(
        "{ .reg .pred p; .pragma \"nounroll\"; again%=: add.s32 %0, %0, 3;"
        "setp.lt.s32 p, %0, %1; @p bra again%=; }"
        : "+r"(out[14])
        : "r"(t));
  }
}

constexpr int kThreads = 96;

// One word of shared memory goes round the block, and each step is a phase of the barrier.
__global__ void phases(int* sums, unsigned* pending) {
  __shared__ unsigned long long barrier;
  __shared__ int words[2];
  const unsigned at = __cvta_generic_to_shared(&barrier), t = threadIdx.x;
  unsigned long long state;
  if (t == 0) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(at), "n"(kThreads + 2) : "memory");
    asm volatile("mbarrier.arrive_drop.noComplete.shared.b64 %0, [%1], 2;" : "=l"(state) : "r"(at));
    asm("mbarrier.pending_count.b64 %0, %1;" : "=r"(*pending) : "l"(state));
  }
  __syncthreads();
  for (unsigned phase = 0; phase < 4; phase++) {
    if (t == 30 * phase) words[phase % 2] = 10 + phase;
    if (phase == 2) {
      asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(at) : "memory");
    } else {
      asm volatile("mbarrier.arrive.b64 _, [%0];" ::"l"(&barrier) : "memory");
    }
    asm volatile(
        "{ .reg .pred done; wait: mbarrier.test_wait.parity.shared::cta.b64 done, [%0], %1;"
        "@!done bra wait; }" ::"r"(at),
        "r"(phase % 2)
        : "memory");
    sums[t] += words[phase % 2];
  }
}

// The first block writes pairs of equal words, and no other may ever see two that differ.
__global__ void whole_pairs(ulonglong2* pairs, int* torn) {
  ulonglong2* mine = pairs + threadIdx.x * 3 % 64;
  for (unsigned long long turn = 0, a, b; turn < 3000; turn++) {
    if (blockIdx.x == 0) {
      asm volatile("st.relaxed.gpu.v2.u64 [%0], {%1, %1};" ::"l"(mine), "l"(turn) : "memory");
    } else {
      asm volatile("ld.relaxed.gpu.v2.u64 {%0, %1}, [%2];" : "=l"(a), "=l"(b) : "l"(mine));
      if (a != b) *torn = 1;
      asm volatile("ld.relaxed.gpu.v2.u64 {%0, %1}, [%2];" : "=l"(a), "=l"(b) : "l"(pairs));
      if (a != b) *torn = 1;
    }
  }
}

// Cache policies change nothing, and a register may have 128 bits.
__global__ void wide_copies(uint4* quads) {
  __shared__ uint4 tile[2];
  const unsigned at = __cvta_generic_to_shared(tile);
  asm volatile(
      "{ .reg .b64 policy; .reg .b128 whole; .reg .v4 .u32 quad;"
      "createpolicy.fractional.L2::evict_last.b64 policy, 0.5;"
      "applypriority.global.L2::evict_normal [%1], 128;"
      "cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, policy;"
      "cp.async.cg.shared.global.L2::cache_hint.L2::128B [%0 + 16], [%1], 16, 9, policy;"
      "cp.async.wait_all; fence.acquire.gpu;"
      "ld.shared.b128 whole, [%0]; st.relaxed.gpu.b128 [%1 + 16], whole;"
      "ld.shared.v4.u32 quad, [%0 + 16];"
      "st.global.L2::cache_hint.v4.u32 [%1 + 32], quad, policy;"
      "mov.v4.u32 quad, %%ntid; st.v4.u32 [%1 + 48], quad; }" ::"r"(at),
      "l"(quads)
      : "memory");
}

// A program may keep something for each multiprocessor.
__global__ void count_by_place(unsigned* counts, unsigned units) {
  __shared__ unsigned first;
  unsigned place, places;
  asm volatile("mov.u32 %0, %%smid; mov.u32 %1, %%nsmid;" : "=r"(place), "=r"(places));
  if (threadIdx.x == 0) first = place;
  __syncthreads();
  if (place < units && units <= places && place == first) atomicAdd(counts + place, 1);
}

void check_copies_and_places() {
  int units;
  OK(cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, 0));
  uint4* quads = managed<uint4>(4);
  unsigned *counts = managed<unsigned>(units), total = 0;
  *quads = {1, 2, 0x303, 4};
  wide_copies<<<1, 1>>>(quads);
  count_by_place<<<500, kThreads>>>(counts, units);
  finish_kernels();
  const unsigned wanted[] = {1, 2, 0x303, 4, 1, 2, 3, 0, 1, 1, 1, 0};
  for (int i = 0; i < 12; i++) CHECK(((unsigned*)(quads + 1))[i] == wanted[i]);
  for (int unit = 0; unit < units; unit++) total += counts[unit];
  CHECK(total == 500 * kThreads && counts[0]);
}

int main() {
  check_copies_and_places();
  int* all = managed<int>(8 * kSlots);
  statements<<<1, 8, 32>>>(all);
  finish_kernels();
  for (int t = 0; t < 8; t++) {
    const int steps = t <= 3 ? 2 : (t + 2) / 3 + 1;
    const int wanted[] = {t,
                          t + 5,
                          t - 1,
                          t < 2 ? 87 : 78,
                          t % 2 ? 1 : 2,
                          t % 2 ? 2 : 1,
                          t % 2 ? 3 : 4,
                          2 * t - 6 - 536,
                          t + 1,
                          11,
                          22,
                          33,
                          3,
                          t,
                          3 * steps};
    for (int i = 0; i < 15; i++) {
      if (all[t * kSlots + i] != wanted[i] && ++failures)
        printf("FAIL: result %d of thread %d is %d\n", i, t, all[t * kSlots + i]);
    }
  }

  int *sums = managed<int>(kThreads), *torn = managed<int>(1);
  unsigned* pending = managed<unsigned>(1);
  phases<<<1, kThreads>>>(sums, pending);
  whole_pairs<<<2, 64>>>(managed<ulonglong2>(64), torn);
  finish_kernels();
  for (int t = 0; t < kThreads; t++) CHECK(sums[t] == 46);
  CHECK(*pending == kThreads + 2 && !*torn);
  return verdict();
}
