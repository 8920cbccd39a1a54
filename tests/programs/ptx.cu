// Inline PTX instructions, against the PTX ISA's definitions written out on the host.
#include <cuda_bf16.h>

#include "sweep.h"

using u16 = unsigned short;
using u128 = unsigned __int128;

// The value of `d` after a statement.
#define RESULT(T, ...) \
  [&] {                \
    T d;               \
    __VA_ARGS__;       \
    return d;          \
  }()

int bit(u64 value, u32 index) { return value >> index & 1; }

u64 field(u64 a, u32 start, u32 length, u32 msb, bool is_signed) {
  start &= 255, length &= 255;
  const u64 sign = is_signed && length ? bit(a, std::min(start + length - 1, msb)) : 0;
  u64 d = 0;
  for (u32 i = 0; i <= msb; i++)
    d |= u64(i < length && start + i <= msb ? bit(a, start + i) : sign) << i;
  return d;
}

u32 inserted(u32 a, u32 b, u32 start, u32 length) {
  start &= 255, length &= 255;
  for (u32 i = 0; i < length && start + i < 32; i++) {
    b = (b & ~(1u << (start + i))) | bit(a, i) << (start + i);
  }
  return b;
}

u32 top_bit(u64 a) {
  for (int i = 63; i >= 0; i--) {
    if (bit(a, i)) return i;
  }
  return -1;
}

u32 permuted(u32 a, u32 b, u32 c) {
  u32 d = 0;
  for (int i = 0; i < 4; i++) {
    const signed char byte = (u64(b) << 32 | a) >> 8 * (c >> 4 * i & 7);
    d |= u32((bit(c, 4 * i + 3) ? byte >> 7 : byte) & 255) << 8 * i;
  }
  return d;
}

s64 limit(s64 value, s64 low, s64 high) { return std::min(std::max(value, low), high); }
s64 limit32(s64 value) { return limit(value, INT_MIN, INT_MAX); }
s64 s24(u32 a) { return int(a << 8) >> 8; }
int ubyte(u32 a, int index) { return a >> 8 * index & 255; }
int sbyte(u32 a, int index) { return (signed char)(a >> 8 * index); }

// clang-format off
#define WORDS(X) \
  X(RESULT(int, asm("add.sat.s32 %0, %1, %2;" : "=r"(d) : "r"(a), "r"(b))), limit32(s64(int(a)) + int(b))) \
  X(RESULT(u32, asm("mad.hi.u32 %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(c))), u32(u64(a) * b >> 32) + c) \
  X(RESULT(s64, asm("mad.wide.s32 %0, %1, %2, -5;" : "=l"(d) : "r"(a), "r"(b))), s64(int(a)) * int(b) - 5) \
  X(RESULT(int, asm("mul.wide.s16 %0, %1, %2;" : "=r"(d) : "h"(u16(a)), "h"(u16(b)))), short(a) * short(b)) \
  X(RESULT(int, asm("mul24.hi.s32 %0, %1, %2;" : "=r"(d) : "r"(a), "r"(b))), int(s24(a) * s24(b) >> 16)) \
  X(RESULT(u32, asm("sad.s32 %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(c))), u32(std::abs(s64(int(a)) - int(b)) + c)) \
  X(RESULT(int, asm("rem.s32 %0, %1, %2;" : "=r"(d) : "r"(a), "r"(b | 1))), s64(int(a)) % int(b | 1)) \
  X(RESULT(int, asm("bfe.s32 %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b % 300), "r"(c % 40))), int(field(a, b % 300, c % 40, 31, true))) \
  X(RESULT(u32, asm("bfi.b32 %0, %1, %2, %3, %4;" : "=r"(d) : "r"(a), "r"(b), "r"(c % 40), "r"(c / 64 % 40))), inserted(a, b, c % 40, c / 64 % 40)) \
  X(RESULT(u32, asm("bfind.s32 %0, %1;" : "=r"(d) : "r"(a))), top_bit(int(a) < 0 ? ~a : a)) \
  X(RESULT(u32, asm("bmsk.clamp.b32 %0, %1, %2;" : "=r"(d) : "r"(a % 40), "r"(b % 40))), inserted(~0u, 0, a % 40, b % 40)) \
  X(RESULT(int, asm("szext.wrap.s32 %0, %1, %2;" : "=r"(d) : "r"(a), "r"(b))), int(field(a, 0, b % 32, 31, true))) \
  X(RESULT(u32, asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(d) : "r"(a), "r"(b), "r"(c), "n"((0xf0 & 0xcc) ^ 0x55))), (a & b) ^ ~c) \
  X(RESULT(int, asm("shr.s32 %0, %1, %2;" : "=r"(d) : "r"(a), "r"(b % 60))), s64(int(a)) >> b % 60) \
  X(RESULT(u16, asm("shl.b16 %0, %1, %2;" : "=h"(d) : "h"(u16(a)), "r"(b % 30))), u16(a << b % 30)) \
  X(RESULT(u32, asm("shf.l.wrap.b32 %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(c))), u32(u64(b) << c % 32 | u64(a) >> (32 - c % 32))) \
  X(RESULT(u32, asm("shf.r.clamp.b32 %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(c % 40))), c % 40 >= 32 ? b : u32(u64(b) << (32 - c % 40) | a >> c % 40)) \
  X(RESULT(u32, asm("prmt.b32 %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(c))), permuted(a, b, c)) \
  X(RESULT(u32, asm("prmt.b32.f4e %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(c))), u32((u64(b) << 32 | a) >> 8 * (c % 4))) \
  X(RESULT(u32, asm("set.lo.u32.u32 %0, %1, %2;" : "=r"(d) : "r"(a), "r"(b))), a < b ? ~0u : 0) \
  X(RESULT(u32, asm("slct.u32.s32 %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(c))), int(c) >= 0 ? a : b) \
  X(RESULT(int, asm("cvt.sat.s8.s32 %0, %1;" : "=r"(d) : "r"(int(a) >> 23))), limit(int(a) >> 23, -128, 127)) \
  X(RESULT(s64, asm("cvt.s64.s16 %0, %1;" : "=l"(d) : "r"(a))), short(a)) \
  X(RESULT(u32, asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %3;" : "=r"(d) : "r"(int(a) >> 22), "r"(int(b) >> 22), "r"(c))), c << 16 | u32(limit(int(a) >> 22, 0, 255) << 8 | limit(int(b) >> 22, 0, 255))) \
  X(RESULT(u32, asm("cvt.pack.sat.s4.s32.b32 %0, %1, %2, %3;" : "=r"(d) : "r"(int(a) >> 27), "r"(b), "r"(c))), c << 8 | u32((limit(int(a) >> 27, -8, 7) & 15) << 4 | (limit(int(b), -8, 7) & 15))) \
  X(RESULT(u32, asm("cvt.pack.sat.u2.s32.b32 %0, %1, %2, %3;" : "=r"(d) : "r"(int(a) >> 28), "r"(b), "r"(c))), c << 4 | u32(limit(int(a) >> 28, 0, 3) << 2 | limit(int(b), 0, 3))) \
  X(RESULT(u32, asm("cvt.pack.sat.s16.s32 %0, %1, %2;" : "=r"(d) : "r"(int(a) >> 15), "r"(b))), u32(limit(int(a) >> 15, -32768, 32767)) << 16 | u16(limit(int(b), -32768, 32767))) \
  X(RESULT(u32, asm("dp2a.hi.s32.s32 %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(c))), c + short(a) * sbyte(b, 2) + short(a >> 16) * sbyte(b, 3)) \
  X(RESULT(u32, asm("{ .reg .pred p, q; setp.lt.s32 q, %3, 0; lop3.and.b32 %0|p, %1, %2, 3, 0x80, q; @p add.u32 %0, %0, 8; }" : "=r"(d) : "r"(a), "r"(b), "r"(c))), (a & b & 3) + 8 * ((a & b & 3) && int(c) < 0)) \
  X(RESULT(u32, asm("{ .reg .v4 .u32 v, w; mov.v4.u32 v, {%1, %2, %3, 5}; mov.v4.u32 w, v; sub.u32 w.x, w.g, w.z; mad.lo.u32 %0, w.x, w.a, v.x; }" : "=r"(d) : "r"(a), "r"(b), "r"(c))), (b - c) * 5 + a) \
  X(RESULT(float, asm("cvt.rp.f32.u32 %0, %1;" : "=f"(d) : "r"(a))), IN(FE_UPWARD, float(s64(a)))) \
  X(RESULT(int, asm("dp4a.u32.s32 %0, %1, %2, 0;" : "=r"(d) : "r"(a & 0xff0000ff), "r"(b))), ubyte(a, 0) * sbyte(b, 0) + ubyte(a, 3) * sbyte(b, 3)) \
  X(RESULT(int, asm("vsub.s32.u32.s32.sat.min %0, %1, %2.h1, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(c))), std::min<s64>(limit32(s64(a) - (int(b) >> 16)), int(c))) \
  X(RESULT(u32, asm("vadd.u32.u32.s32.sat %0.b1, %1.b2, %2.b0, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(c))), inserted(limit(ubyte(a, 2) + sbyte(b, 0), 0, 255), c, 8, 8)) \
  X(RESULT(u32, asm("vshl.u32.u32.u32.clamp.add %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b % 40), "r"(c))), u32(u64(a) << b % 40) + c) \
  X(RESULT(u32, asm("vset.s32.u32.lt %0, %1, %2;" : "=r"(d) : "r"(a), "r"(b))), s64(int(a)) < s64(b)) \
  X(RESULT(int, asm("vmad.s32.s32.u32.sat.shr7 %0, %1, %2.h0, -%3;" : "=r"(d) : "r"(a), "r"(b), "r"(c))), limit32((s64(int(a)) * u16(b) - int(c)) >> 7)) \
  X(RESULT(u32, asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %3;" : "=r"(d) : "r"(a & 0xff00ff), "r"(b & 0xff00ff), "r"(c))), c + std::abs(ubyte(a, 0) - ubyte(b, 0)) + std::abs(ubyte(a, 2) - ubyte(b, 2))) \
  X(RESULT(u32, asm("vmax4.s32.s32.u32 %0.b2, %1.b0500, %2.b0300, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(c))), inserted(std::max(sbyte(b, 1), ubyte(a, 3)), c, 16, 8)) \
  X(RESULT(u32, asm("vset2.u32.u32.gt.add %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(c))), c + (u16(a) > u16(b)) + (a >> 16 > b >> 16))

#define LONGS(X) \
  X(RESULT(s64, asm("mul.hi.s64 %0, %1, %2;" : "=l"(d) : "l"(a), "l"(b))), s64(__int128(s64(a)) * s64(b) >> 64)) \
  X(RESULT(u64, asm("bfe.u64 %0, %1, %2, %3;" : "=l"(d) : "l"(a), "r"(u32(b % 70)), "r"(u32(c % 70)))), field(a, b % 70, c % 70, 63, false)) \
  X(RESULT(u32, asm("clz.b64 %0, %1;" : "=r"(d) : "l"(a))), 63 - top_bit(a)) \
  X(RESULT(u64, asm("{ .reg .b16 h<4>; mov.b64 {h0, h1, h2, _}, %1; mov.b64 %0, {h2, h0, h1, h1}; }" : "=l"(d) : "l"(a))), u16(a >> 32) | u64(u16(a)) << 16 | u16(a >> 16) * 0x1000100000000ull) \
  X(RESULT(u64, asm("{ .reg .u64 t; sub.cc.u64 t, %1, %2; subc.u64 %0, %3, 0; }" : "=l"(d) : "l"(a), "l"(b), "l"(c))), c - (a < b)) \
  X(RESULT(u64, asm("{ .reg .u64 t; mad.lo.cc.u64 t, %1, %2, %3; madc.hi.u64 %0, %1, %2, 0; }" : "=l"(d) : "l"(a), "l"(b), "l"(c))), u64((u128(a) * b + c) >> 64)) \
  X(u64(RESULT(u128, asm("{ .reg .b128 t; .reg .b32 w<4>; mov.b128 t, %1; mov.b128 {w0, w1, w2, w3}, t; mov.b128 %0, {w3, w0, w1, w2}; }" : "=q"(d) : "q"(u128(a) << 64 | b))) >> 16), b << 16 | a >> 48) \
  X(sum_in_pieces(a, b), a + b) \
  X(halvings(a), top_bit(a) + 1)

#define FLOATS(X) \
  X(RESULT(float, asm("fma.rm.f32 %0, %1, %2, %3;" : "=f"(d) : "f"(a), "f"(b), "f"(c))), IN(FE_DOWNWARD, std::fma(a, b, c))) \
  X(RESULT(float, asm("mul.rz.ftz.f32 %0, %1, %2;" : "=f"(d) : "f"(a), "f"(b))), flush(IN(FE_TOWARDZERO, flush(a) * flush(b)))) \
  X(RESULT(float, asm("add.sat.f32 %0, %1, 0fBF000000;" : "=f"(d) : "f"(a))), a > 0.5f ? std::fmin(a - 0.5f, 1.0f) : 0.0f) \
  X(RESULT(double, asm("div.rp.f64 %0, -1.5, %1;" : "=d"(d) : "d"(double(a)))), IN(FE_UPWARD, -1.5 / a)) \
  X(std::round(RESULT(float, asm("{ .reg .f32 t; lg2.approx.ftz.f32 t, %1; ex2.approx.ftz.f32 t, t; rsqrt.approx.ftz.f32 t, t; rcp.approx.f32 %0, t; }" : "=f"(d) : "f"(a > 0 ? 81.0f : 400.0f)))), a > 0 ? 9.0f : 20.0f) \
  X(RESULT(float, asm("copysign.f32 %0, %1, %2;" : "=f"(d) : "f"(a == a ? a : 1), "f"(b))), std::copysign(b, a == a ? a : 1)) \
  X(RESULT(float, asm("max.NaN.f32 %0, %1, 1.0;" : "=f"(d) : "f"(a))), a < 1 ? 1 : a) \
  X(RESULT(u32, asm("{ .reg .pred p, q; testp.subnormal.f32 q, %3; setp.ltu.xor.f32 p|q, %1, %2, !q; selp.u32 %0, 1, 0, p; @q add.u32 %0, %0, 2; }" : "=r"(d) : "f"(a), "f"(b), "f"(c))), (a >= b) == (std::fpclassify(c) != FP_SUBNORMAL) ? 1 : 2) \
  X(RESULT(float, asm("set.num.f32.f32 %0, %1, %2;" : "=f"(d) : "f"(a), "f"(b))), float(!std::isunordered(a, b))) \
  X(RESULT(int, asm("cvt.rmi.s32.f32 %0, %1;" : "=r"(d) : "f"(a))), saturated<int>(a, FE_DOWNWARD)) \
  X(RESULT(u32, asm("cvt.rni.sat.u8.f32 %0, %1;" : "=r"(d) : "f"(a))), saturated<unsigned char>(a, FE_TONEAREST)) \
  X(RESULT(float, asm("cvt.rpi.f32.f32 %0, %1;" : "=f"(d) : "f"(a))), std::ceil(a)) \
  X(RESULT(float, asm("{ .reg .f16 h; cvt.rz.f16.f32 h, %1; cvt.f32.f16 %0, h; }" : "=f"(d) : "f"(a))), narrowed(a, 11, FE_TOWARDZERO)) \
  X(RESULT(float, asm("{ .reg .f16 h; cvt.rn.satfinite.f16.f32 h, %1; cvt.f32.f16 %0, h; }" : "=f"(d) : "f"(a))), std::isinf(narrowed(a, 11)) ? std::copysign(65504.0f, a) : narrowed(a, 11)) \
  X(__low2float(as<__nv_bfloat162>(RESULT(u32, asm("cvt.rn.satfinite.bf16x2.f32 %0, %1, %2;" : "=r"(d) : "f"(a), "f"(b))))), std::isinf(narrowed(b, 8)) ? std::copysign(0x1.fep127f, b) : narrowed(b, 8)) \
  X(as<float>(RESULT(u32, asm("cvt.rna.satfinite.tf32.f32 %0, %1;" : "=r"(d) : "f"(a)))) == 0x1.ffcp127f, a >= 0x1.ffap127f) \
  X(__high2float(as<__nv_bfloat162>(RESULT(u32, asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(d) : "f"(a), "f"(b))))), narrowed(a, 8)) \
  X(__low2float(as<half2>(RESULT(u32, asm("mul.f16x2 %0, %1, %1;" : "=r"(d) : "r"(as<u32>(__floats2half2_rn(a, b))))))), narrowed((long double)narrowed(a, 11) * narrowed(a, 11), 11))
// clang-format on

float flush(float a) { return std::fpclassify(a) == FP_SUBNORMAL ? std::copysign(0.0f, a) : a; }

// Libraries of long arithmetic leave the carry from one function for the next.
__device__ __forceinline__ u32 add_low(u32 a, u32 b) {
  asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
}

__device__ __forceinline__ u32 add_high(u32 a, u32 b) {
  u32 d;
  asm volatile("addc.u32 %0, %1, %2;" : "=r"(d) : "r"(a), "r"(b));
  return d;
}

__device__ u64 sum_in_pieces(u64 a, u64 b) {
  const u32 low = add_low(a, b);
  return u64(add_high(a >> 32, b >> 32)) << 32 | low;
}

template <class T>
__device__ u32 halvings(T value) {
  u32 count = 0;
  asm(R"({
        .reg .pred done;  // Each lane leaves the loop in its own time.
      again:
        setp.eq.u64 done, %1, 0;
        @done bra out;
        { .reg .u64 done; shr.u64 done, %1, 1; mov.u64 %1, done; }
        add.u32 %0, %0, 1;
        bra.uni again;
      out:
      })"
      : "+r"(count), "+l"(value));
  return count;
}

SWEEP(words, u64, u32, WORDS)
SWEEP(longs, u64, u64, LONGS)
SWEEP(floats, float, float, FLOATS)

#define SPECIAL(name) RESULT(u32, asm volatile("mov.u32 %0, %%" #name ";" : "=r"(d)))
#define CACHING ".cg"

constexpr int kThreads = 96, kSlots = 20;

__global__ void together(u32* all, uint4* quads, u32* counters) {
  extern __shared__ uint4 tile[];
  const u32 t = threadIdx.y * blockDim.x + threadIdx.x;
  u32* next = all + t * kSlots;
  *next++ = SPECIAL(tid.y) + 10 * SPECIAL(ntid.x);
  *next++ = SPECIAL(laneid) + 100 * SPECIAL(warpid);
  *next++ = SPECIAL(lanemask_ge);

  // A register that one statement declares for the next ones.
  asm volatile("{ .reg .pred inside;");
  asm volatile("shfl.sync.up.b32 %0|inside, %1, 3, 0x1800, -1;" : "=r"(*next++) : "r"(t));
  asm volatile("vote.sync.ballot.b32 %0, !inside, 0xffffffff; }" : "=r"(*next++));
  asm volatile("shfl.sync.bfly.b32 %0, %1, 5, 31, -1;" : "=r"(*next++) : "r"(t));
  asm volatile("shfl.sync.idx.b32 %0, %1, 2, 0x101f, -1;" : "=r"(*next++) : "r"(t));
  asm volatile("redux.sync.max.u32 %0, %1, -1;" : "=r"(*next++) : "r"(t));
  asm volatile("match.any.sync.b32 %0, %1, -1;" : "=r"(*next++) : "r"(t % 2));
  if (t % 4 == 0)
    asm volatile("activemask.b32 %0;" : "=r"(*next));
  else
    *next = 0;
  next++;

  const u32 base = __cvta_generic_to_shared(tile);
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(base + 16 * t), "l"(quads + t),
               "r"(t % 2 ? 16 : 4));
  asm volatile("cp.async.wait_all;" ::: "memory");
  asm volatile("{ .reg .pred p; setp.lt.u32 p, %1, 40; bar.red.popc.u32 %0, 0, p; }"
               : "=r"(*next++)
               : "r"(t)
               : "memory");
  uint2 pair;
  asm volatile("ld.shared.v2.u32 {%0, %1}, [%2];"
               : "=r"(pair.x), "=r"(pair.y)
               : "r"(base + 16 * (kThreads - 1 - t)));
  *next++ = pair.x + pair.y;
  asm volatile("ld.global" CACHING ".s8 %0, [%1 + %2];" : "=r"(*next++) : "l"(quads + t), "n"(12));
  asm volatile("bar.sync 0;" ::: "memory");
  asm volatile("st.global.v2.u32 [%0+8], {%1, 7};" ::"l"(quads + t), "r"(t) : "memory");
  asm volatile(
#if __CUDA_ARCH__ >= 700
      "red.release.gpu.global.add.u32 [%0], 2;"
#else
      "red.global.add.u32 [%0], 1000;"
#endif
      ::"l"(counters)
      : "memory");
  asm volatile("atom.inc.u32 %0, [%1+4], 9; membar.gl;" : "=r"(pair.x) : "l"(counters) : "memory");
  asm volatile("barrier.sync 0; ld.acquire.gpu.u32 %0, [%1];"
               : "=r"(*next++)
               : "l"(counters)
               : "memory");
}

__global__ void measure(u32* bytes) {
  __shared__ volatile u32 beside_it[3];
  beside_it[*bytes % 3] = SPECIAL(dynamic_smem_size);
  *bytes = beside_it[*bytes % 3];
}

void check_together() {
  u32 *all = managed<u32>(kThreads * kSlots), *counters = managed<u32>(2);
  uint4* quads = managed<uint4>(kThreads);
  for (u32 t = 0; t < kThreads; t++) quads[t] = {t, 1000, 0, 0x80 + t};
  together<<<1, dim3(8, kThreads / 8), kThreads * 16>>>(all, quads, counters);
  finish_kernels();
  for (u32 t = 0; t < kThreads; t++) {
    const u32 other = kThreads - 1 - t;
    const u32 wanted[] = {t / 8 + 80,
                          t % 32 + t / 32 * 100,
                          ~0u << t % 32,
                          t % 8 >= 3 ? t - 3 : t,
                          0x07070707,
                          t ^ 5,
                          t / 16 * 16 + 2,
                          t | 31,
                          0x55555555u << t % 2,
                          t % 4 ? 0u : 0x11111111,
                          40,
                          other + other % 2 * 1000,
                          t - 128,
                          2 * kThreads};
    for (size_t i = 0; i < std::size(wanted); i++)
      expect_outcome(all[t * kSlots + i], wanted[i], "together", t, i, 0);
    CHECK(quads[t].z == t && quads[t].w == 7);
  }
  CHECK(counters[1] == kThreads % 10);

  measure<<<1, 1, 1234>>>(all);
  finish_kernels();
  CHECK(all[0] == 1234);
}

int main() {
  words(integer_operands());
  longs(integer_operands());
  floats(real_operands<float>(2000));
  check_together();
  return verdict();
}
