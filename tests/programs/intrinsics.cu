// Integer and packed intrinsics, atomics, cache hints, address spaces and the rarer maths
// functions.
#include <cuComplex.h>
#include <cuda_bf16.h>

#include <complex>

#include "sweep.h"

// Applies `f` to the parts of type T. With `add`, the results are summed and not packed.
template <class T, class F>
u32 parts(u32 a, u32 b, F f, bool add = false) {
  T x[4 / sizeof(T)], y[4 / sizeof(T)];
  memcpy(x, &a, 4), memcpy(y, &b, 4);
  u32 sum = 0;
  for (size_t i = 0; i < 4 / sizeof(T); i++) sum += f(x[i], y[i]), x[i] = T(f(x[i], y[i]));
  memcpy(&a, x, 4);
  return add ? sum : a;
}

template <class T>
int limited(int value) {
  return std::min<int>(std::max<int>(value, std::numeric_limits<T>::min()),
                       std::numeric_limits<T>::max());
}

#define PARTS(T, result, ...) \
  parts<T>(a, b, [](int x, [[maybe_unused]] int y) { return int(result); }, ##__VA_ARGS__)

#define SIMD(X, n, S, U)                                   \
  X(__vabs##n(a), PARTS(S, std::abs(x)))                   \
  X(__vabsss##n(a), PARTS(S, limited<S>(std::abs(x))))     \
  X(__vnegss##n(a), PARTS(S, limited<S>(-x)))              \
  X(__vadd##n(a, b), PARTS(U, x + y))                      \
  X(__vaddss##n(a, b), PARTS(S, limited<S>(x + y)))        \
  X(__vsubus##n(a, b), PARTS(U, limited<U>(x - y)))        \
  X(__vavgs##n(a, b), PARTS(S, std::round((x + y) / 2.0))) \
  X(__vavgu##n(a, b), PARTS(U, std::round((x + y) / 2.0))) \
  X(__vhaddu##n(a, b), PARTS(U, (x + y) / 2))              \
  X(__vabsdiffs##n(a, b), PARTS(S, std::abs(x - y)))       \
  X(__vsads##n(a, b), PARTS(S, std::abs(x - y), true))     \
  X(__vsadu##n(a, b), PARTS(U, std::abs(x - y), true))     \
  X(__vmins##n(a, b), PARTS(S, std::min(x, y)))            \
  X(__vmaxu##n(a, b), PARTS(U, std::max(x, y)))            \
  X(__vcmpeq##n(a, b), PARTS(U, x == y ? -1 : 0))          \
  X(__vcmplts##n(a, b), PARTS(S, x < y ? -1 : 0))          \
  X(__vsetgeu##n(a, b), PARTS(U, x >= y))

u32 permuted(u64 bytes, u32 selectors) {
  u32 result = 0;
  for (int i = 0; i < 4; i++) result |= (bytes >> 8 * (selectors >> 4 * i & 7) & 255) << 8 * i;
  return result;
}

u32 nth_bit(u32 mask, int base, int offset) {
  if (offset == 0) return mask >> base & 1 ? base : -1;
  for (int at = base, left = std::abs(offset); at >= 0 && at < 32; at += offset > 0 ? 1 : -1) {
    if (mask >> at & 1 && --left == 0) return at;
  }
  return -1;
}

#define INTEGERS(X)                                                                \
  SIMD(X, 2, short, unsigned short)                                                \
  SIMD(X, 4, signed char, unsigned char)                                           \
  X(__dp4a(int(a), int(b), int(c)), int(c + PARTS(signed char, x* y, true)))       \
  X(__dp4a(as<uchar4>(a), as<uchar4>(b), c), c + PARTS(unsigned char, x* y, true)) \
  X(__dp2a_hi(int(a), int(b), 0),                                                  \
    short(a) * (signed char)(b >> 16) + (int(a) >> 16) * (int(b) >> 24))           \
  X(__dp2a_lo(a, b, c), c + a % 65536 * (b % 256) + a / 65536 * (b / 256 % 256))   \
  X(__viaddmax_s32_relu(a, b, c), std::max({int(a + b), int(c), 0}))               \
  X(__vimin3_u16x2(a, b, b), PARTS(unsigned short, std::min(x, y)))                \
  X(__byte_perm(a, b, c), permuted(u64(b) << 32 | a, c))                           \
  X(__fns(a, b % 32, int(c % 19) - 9), nth_bit(a, b % 32, int(c % 19) - 9))        \
  X(__popc(a) - __popc(b), __builtin_popcount(a) - __builtin_popcount(b))          \
  X(__ffs(a), a ? __builtin_ctz(a) + 1 : 0)                                        \
  X(__umul24(a, b), u32(u64(a % 0x1000000) * (b % 0x1000000)))                     \
  X(__sad(a, b, c), u32(std::abs(s64(int(a)) - int(b)) + c))                       \
  X(__hadd(int(a), int(b)), (s64(int(a)) + int(b)) >> 1)                           \
  X(umin(a, b), a < b ? a : b)

SWEEP(integers, u64, u32, INTEGERS)

// Programs define this themselves, as CUDA lacks it.
__device__ float atomicMax(float* address, float value) {
  return __int_as_float(atomicMax((int*)address, __float_as_int(value)));
}

struct Totals {
  int sum, in_block;
  u32 up, down, bits;
  s64 least;
  float most;
  double real;
  unsigned short swapped[2];
  half single[2];
  half2 pair;
  __nv_bfloat162 wide_pair;
  int counted[3];
};

constexpr int kBlocks = 2, kThreads = 96, kAll = kBlocks * kThreads;

__global__ void atomics(Totals* totals) {
  __shared__ int in_block;
  const int t = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x == 0) in_block = 0;
  __syncthreads();
  atomicSub_block(&in_block, 2);
  totals->counted[0] = __syncthreads_count(threadIdx.x % 3 == 0);
  totals->counted[1] = __syncthreads_and(threadIdx.x != 70) + 2 * __syncthreads_and(5);
  totals->counted[2] = __syncthreads_or(threadIdx.x == 70) + 2 * __syncthreads_or(0);
  totals->in_block = in_block;
  atomicAdd_system(&totals->sum, t);
  atomicInc_system(&totals->up, 16);
  atomicDec(&totals->down, 16);
  atomicXor(&totals->bits, t * t);
  atomicMin(&totals->least, -(s64(t) << 32));
  atomicMax(&totals->most, t);
  atomicAdd(&totals->real, 0.5);
  unsigned short* counter = totals->swapped + t % 2;
  for (unsigned short old = 0, seen;
       (seen = atomicCAS(counter, old, (unsigned short)(old + 1))) != old;)
    old = seen;
  atomicAdd(totals->single + t % 2, 1 + t % 2);
  atomicAdd(&totals->pair, __floats2half2_rn(1, -2));
  atomicAdd(&totals->wide_pair, __floats2bfloat162_rn(0.5, 1));
}

void check_atomics() {
  Totals& totals = *managed<Totals>(1);
  atomics<<<kBlocks, kThreads>>>(&totals);
  finish_kernels();
  u32 bits = 0;
  for (int t = 0; t < kAll; t++) bits ^= t * t;
  CHECK(totals.sum == kAll * (kAll - 1) / 2 && totals.in_block == -2 * kThreads);
  CHECK(totals.up == kAll % 17 && totals.down == 17 - kAll % 17 && totals.bits == bits);
  CHECK(totals.least == -(s64(kAll - 1) << 32) && totals.most == kAll - 1 &&
        totals.real == kAll / 2);
  CHECK(totals.swapped[0] == kAll / 2 && totals.swapped[1] == kAll / 2);
  CHECK(float(totals.single[0]) == kAll / 2 && float(totals.single[1]) == kAll);
  CHECK(__low2float(totals.pair) == kAll && __high2float(totals.pair) == -2 * kAll);
  CHECK(__low2float(totals.wide_pair) == kAll / 2 && __high2float(totals.wide_pair) == kAll);
  CHECK(totals.counted[0] == kThreads / 3 && totals.counted[1] == 2 && totals.counted[2] == 1);
}

struct Moved {
  float4 quad[2];
  double2 doubles[2];
  char2 bytes[2];
  half2 halves[2];
  int spaces[3], through_shared;
  bool clock_advances;
};

__device__ int space_of(const void* p) {
  return __isGlobal(p) + 2 * __isShared(p) + 4 * __isLocal(p);
}

__global__ void move(Moved* m, int index) {
  __stcs(m->quad + 1, __ldcg(m->quad));
  __stwt(m->doubles + 1, __ldcs(m->doubles));
  __stcg(m->bytes + 1, __ldg(m->bytes));
  __stwb(m->halves + 1, __ldcv(m->halves));
  __shared__ int shared[4];
  int local[4];
  m->spaces[0] = space_of(m), m->spaces[1] = space_of(shared),
  m->spaces[2] = space_of(local + index);
  *(int*)__cvta_shared_to_generic(u32(__cvta_generic_to_shared(shared)) + 4 * index) = 7;
  m->through_shared = shared[2];
  const s64 start = clock64();
  while (clock64() - start < 2000000) continue;
  m->clock_advances = true;
}

void check_memory() {
  Moved& m = *managed<Moved>(1);
  m.quad[0] = {1, 2, 3, 4}, m.doubles[0] = {5, 6}, m.bytes[0] = {7, -8};
  m.halves[0] = __floats2half2_rn(9, 10);
  move<<<1, 1>>>(&m, 2);
  finish_kernels();
  CHECK(m.quad[1].x == 1 && m.quad[1].w == 4 && m.doubles[1].y == 6 && m.bytes[1].y == -8);
  CHECK(__high2float(m.halves[1]) == 10 && m.through_shared == 7 && m.clock_advances);
  CHECK(m.spaces[0] == 1 && m.spaces[1] == 2 && m.spaces[2] == 4);
}

// A program's own operator for a CUDA type.
__host__ __device__ cuDoubleComplex operator/(cuDoubleComplex a, cuDoubleComplex b) {
  return cuCdiv(a, b);
}

bool near(long double found, long double wanted, double tolerance) {
  return std::fabs(found - wanted) <= tolerance * std::fabs(wanted);
}

// A result, its reference from the C library or from a function's inverse, and the relative error.
#define FUNCTIONS(X)                                                          \
  X(jn(40, 3 + x), jnl(40, 3 + x), 1e-13)                                     \
  X(jn(7, -20 - x), jnl(7, -20 - x), 1e-12)                                   \
  X(jn(12, float(x)), jnl(12, x), 1e-5)                                       \
  X(yn(9, x), ynl(9, x), 1e-13)                                               \
  X(erf(erfinv(x)), x, 1e-15)                                                 \
  X(erfc(erfcinv(x * 1e-200)), x * 1e-200, 1e-12)                             \
  X(normcdf(normcdfinv(x)), x, 1e-15)                                         \
  X(erfcx(100 * x), expl(1e4L * x * x) * erfcl(100.0L * x), 1e-15)            \
  X(sinpi(x + 1e6), sinl(x* acosl(-1)), 1e-15)                                \
  X(cospi(float(x)), cosl(x* acosl(-1)), 1e-6)                                \
  X(rsqrt(x) * rcbrt(x), powl(x, -5.0L / 6), 1e-15)                           \
  X(cuCabs(make_cuDoubleComplex(3e300, 4e300)), 5e300, 1e-15)                 \
  X(cuCimag(make_cuDoubleComplex(1, x) / make_cuDoubleComplex(3e200, 1e200)), \
    (std::complex<double>(1, x) / std::complex<double>(3e200, 1e200)).imag(), 1e-14)

__global__ void functions(double* next, double x) {
#define STORE(result, ...) *next++ = result;
  FUNCTIONS(STORE)
  const float huge[] = {3e30f, 4e30f};
  const double tiny[] = {3e-200, 4e-200};
  *next++ = normf(2, huge);
  *next++ = rnorm(2, tiny);
  *next++ = jn(-1, x);
}

void check_functions(double x) {
  double* next = managed<double>(32);
  functions<<<1, 1>>>(next, x);
  finish_kernels();
#define ON_BOTH_SIDES(result, wanted, tolerance) \
  CHECK(near(*next++, wanted, tolerance));       \
  CHECK(near(result, wanted, tolerance));
  FUNCTIONS(ON_BOTH_SIDES)
  CHECK(near(next[0], 5e30, 1e-6) && near(next[1], 2e199, 1e-15) && std::isnan(next[2]));
}

int main() {
  integers(integer_operands());
  check_atomics();
  check_memory();
  check_functions(0.125);
  check_functions(0.75);
  return verdict();
}
