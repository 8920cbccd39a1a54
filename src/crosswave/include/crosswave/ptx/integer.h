// PTX's integer arithmetic, with and without carries. It wraps, unless it saturates.
#ifndef CROSSWAVE_PTX_INTEGER_H
#define CROSSWAVE_PTX_INTEGER_H

#include "../maths/packed.h"
#include "registers.h"
#include "threads.h"

namespace crosswave {
namespace ptx {

template <class T>
struct Doubled {
  typedef typename std::conditional<sizeof(T) == 8, unsigned __int128, type_u64>::type Unsigned;
  typedef typename std::conditional<sizeof(T) == 8, __int128, type_s64>::type Signed;
  typedef typename std::conditional<std::is_signed<T>::value, Signed, Unsigned>::type type;
};

template <class Mods, class T>
CW_DEVICE T op_integer(T a, T b = 0) {
  const type_u64 x = a, y = b;
  if (Mods::has(mod_sat)) return clamp_part<type_s64>(Mods::has(mod_add) ? x + y : x - y, 32, true);
  if (Mods::has(mod_add)) return x + y;
  if (Mods::has(mod_sub)) return x - y;
  if (Mods::has(mod_min)) return a < b ? a : b;
  if (Mods::has(mod_max)) return a < b ? b : a;
  if (Mods::has(mod_abs)) return a < T(0) ? -x : x;
  if (Mods::has(mod_neg)) return -x;
  // PTX gives these two some value, where C++ would let the compiler assume they never happen.
  if (b == 0) return T(-1);
  if (std::is_signed<T>::value && b == T(-1)) return Mods::has(mod_div) ? -x : 0;
  return Mods::has(mod_div) ? a / b : a % b;
}

template <class Mods, class T>
CW_DEVICE T op_sad(T a, T b, T c) {
  return c + (a < b ? type_u64(b) - a : type_u64(a) - b);
}

template <class Mods, class T>
CW_DEVICE T add_to_product(T product, T c) {
  return Mods::has(mod_sat) ? op_integer<With<mod_add, mod_sat>, T>(product, c)
                            : op_integer<With<mod_add>, T>(product, c);
}

template <class Mods, class T>
CW_DEVICE T op_multiply(T a, T b, T c = 0) {
  const auto product = typename Doubled<T>::type(a) * b;
  return add_to_product<Mods, T>(product >> (Mods::has(mod_hi) ? width<T>() : 0), c);
}

template <class Mods, class T>
CW_DEVICE type_u64 op_multiply_wide(T a, T b, type_u64 c = 0) {
  return typename Doubled<T>::type(a) * b + c;
}

template <class Mods, class T>
CW_DEVICE T op_multiply24(T a, T b, T c = 0) {
  const type_s64 x = T(unsigned(a) << 8) >> 8, y = T(unsigned(b) << 8) >> 8;
  return add_to_product<Mods, T>(x * y >> (Mods::has(mod_hi) ? 16 : 0), c);
}

template <class Mods, class TypeA, class TypeB>
CW_DEVICE unsigned op_dot(unsigned a, unsigned b, unsigned c) {
  return dot_product(Mods::has(mod_lo, mod_hi) ? 16 : 8, Mods::has(mod_hi) ? 2 : 0,
                     std::is_signed<TypeA>::value, std::is_signed<TypeB>::value, a, b, c);
}

// Shared memory is the only place that outlives a function and has room for each thread. It costs
// nothing once a chain of carries is inlined: every read then has its write, and the array goes.
template <class = void>
static CW_DEVICE bool& carry_flag() {
  __shared__ bool flags[1024];
  return flags[thread_rank()];
}

// As in NVIDIA's machine code, a subtraction adds the complement, so the flag means "no borrow".
template <class Mods, class T>
CW_DEVICE T op_carry(bool& carry, T a, T b) {
  const BitsOf<T> x = a, y = Mods::has(mod_sub, mod_subc) ? ~BitsOf<T>(b) : b;
  const bool incoming = Mods::has(mod_addc, mod_subc, mod_madc) ? carry : Mods::has(mod_sub);
  const BitsOf<T> partial = x + y, sum = partial + incoming;
  if (Mods::has(mod_cc)) carry = (partial < x) | (sum < partial);
  return sum;
}

template <class Mods, class T>
CW_DEVICE T op_multiply_carry(bool& carry, T a, T b, T c) {
  return op_carry<Mods, T>(carry, op_multiply<Mods, T>(a, b), c);
}

}  // namespace ptx
}  // namespace crosswave

#endif
