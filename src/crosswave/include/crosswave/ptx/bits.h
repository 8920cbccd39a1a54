// PTX's bit fields, logic, shifts and byte permutes.
#ifndef CROSSWAVE_PTX_BITS_H
#define CROSSWAVE_PTX_BITS_H

#include "../maths/integer_intrinsics.h"
#include "registers.h"

namespace crosswave {
namespace ptx {

// Ones in the lowest `count` bits, for any count.
template <class T>
CW_DEVICE BitsOf<T> low_bits(unsigned count) {
  return count < width<T>() ? (BitsOf<T>(1) << count) - 1 : ~BitsOf<T>(0);
}

template <class Mods, class T>
CW_DEVICE unsigned op_count(T a) {
  if (Mods::has(mod_popc)) return __builtin_popcountll(a);
  return !a ? width<T>() : sizeof(T) == 8 ? __builtin_clzll(a) : __builtin_clz(a);
}

template <class Mods, class T>
CW_DEVICE unsigned op_bfind(T a) {
  const unsigned zeros = op_count<With<mod_clz>, BitsOf<T>>(a < T(0) ? ~a : a);
  return zeros == width<T>() ? ~0u : Mods::has(mod_shiftamt) ? zeros : width<T>() - 1 - zeros;
}

template <class Mods, class T>
CW_DEVICE T op_brev(T a) {
  return sizeof(T) == 8 ? __builtin_bitreverse64(a) : __builtin_bitreverse32(a);
}

template <class Mods, class T>
CW_DEVICE T op_fns(T mask, unsigned base, int offset) {
  return cw_fns(mask, base, offset);
}

template <class Mods, class T>
CW_DEVICE T op_shift(T a, unsigned count) {
  if (count >= width<T>()) return Mods::has(mod_shr) && a < T(0) ? T(-1) : 0;
  return Mods::has(mod_shr) ? a >> count : T(BitsOf<T>(a) << count);
}

template <class Mods, class T>
CW_DEVICE T op_bfe(T a, type_u8 start, type_u8 length) {
  if (length == 0) return 0;
  const unsigned spare = length < width<T>() ? width<T>() - length : 0;
  return T(BitsOf<T>(op_shift<With<mod_shr>, T>(a, start)) << spare) >> spare;
}

template <class Mods, class T>
CW_DEVICE T op_bfi(T field, T base, type_u8 start, type_u8 length) {
  if (start >= width<T>()) return base;
  const T mask = low_bits<T>(length) << start;
  return (base & ~mask) | (field << start & mask);
}

template <class Mods>
CW_DEVICE unsigned clamp_or_wrap(unsigned count) {
  return Mods::has(mod_wrap) ? count % 32 : count < 32 ? count : 32;
}

template <class Mods, class T>
CW_DEVICE T op_szext(T a, unsigned length) {
  return op_bfe<Mods, T>(a, 0, clamp_or_wrap<Mods>(length));
}

template <class Mods, class T>
CW_DEVICE T op_bmsk(unsigned start, unsigned length) {
  return op_bfi<Mods, T>(~0u, 0, clamp_or_wrap<Mods>(start), clamp_or_wrap<Mods>(length));
}

template <class Mods, class T>
CW_DEVICE T op_shf(T low, T high, unsigned count) {
  const type_b64 both = type_b64(high) << 32 | low;
  return Mods::has(mod_l) ? both << clamp_or_wrap<Mods>(count) >> 32
                          : both >> clamp_or_wrap<Mods>(count);
}

template <class Mods, class T>
CW_DEVICE T op_logic(T a, T b = 0) {
  if (Mods::has(mod_and)) return a & b;
  if (Mods::has(mod_or)) return a | b;
  if (Mods::has(mod_xor)) return a ^ b;
  return Mods::has(mod_cnot) || std::is_same<T, bool>::value ? T(!a) : T(a ^ T(-1));
}

template <class Mods, class T>
CW_DEVICE T op_lop3(T a, T b, T c, unsigned table) {
  T result = 0;
#pragma unroll
  for (unsigned row = 0; row < 8; row++) {
    if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  }
  return result;
}

template <class Mods, class T>
CW_DEVICE Results<2> op_lop3_and_test(T a, T b, T c, unsigned table, bool other) {
  const T result = op_lop3<Mods>(a, b, c, table);
  return {{result, Mods::has(mod_and) ? result && other : result || other}};
}

template <class Mods, class T>
CW_DEVICE T op_prmt(T a, T b, unsigned control) {
  // Each mode's four selectors, for the last two bits of `control`.
  constexpr type_b64 modes = Mods::has(mod_f4e)    ? 0x6543543243213210
                             : Mods::has(mod_b4e)  ? 0x0123701267015670
                             : Mods::has(mod_rc8)  ? 0x3333222211110000
                             : Mods::has(mod_ecl)  ? 0x3333322232113210
                             : Mods::has(mod_ecr)  ? 0x3210221011100000
                             : Mods::has(mod_rc16) ? 0x3232101032321010
                                                   : 0;
  if (modes) return cw_byte_perm(a, b, modes >> 16 * (control % 4));
  // A selector's top bit asks for the byte's sign in place of the byte.
  const T bytes = cw_byte_perm(a, b, control), signs = (bytes >> 7 & 0x01010101) * 255;
  const T wanted = cw_byte_perm(0xff00, 0, control >> 3 & 0x1111);
  return (bytes & ~wanted) | (signs & wanted);
}

}  // namespace ptx
}  // namespace crosswave

#endif
