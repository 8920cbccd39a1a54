// PTX's types, and its registers: bits that each instruction reads as the type it names.
#ifndef CROSSWAVE_PTX_REGISTERS_H
#define CROSSWAVE_PTX_REGISTERS_H

#include "../maths/narrow.h"
#include "modifiers.h"

namespace crosswave {
namespace ptx {

template <class T>
struct __align__(4) Pair {
  T low, high;
};

typedef bool type_pred;
typedef signed char type_s8;
typedef short type_s16;
typedef int type_s32;
typedef long long type_s64;
typedef unsigned char type_u8, type_b8;
typedef unsigned short type_u16, type_b16;
typedef unsigned type_u32, type_b32, type_tf32;
typedef unsigned long long type_u64, type_b64;
typedef type_b64 type_b128;  // It travels in two halves.
typedef float type_f32;
typedef double type_f64;
typedef Half type_f16;
typedef Bfloat type_bf16;
typedef Pair<Half> type_f16x2;
typedef Pair<Bfloat> type_bf16x2;

template <class T>
constexpr unsigned width() {
  return 8 * sizeof(T);
}

template <class T>
constexpr bool is_pair() {
  return std::is_same<T, type_f16x2>::value || std::is_same<T, type_bf16x2>::value;
}

// A signed integer fills the register with its sign, as `ld.s8` into a wider register must.
struct Register {
  type_b64 bits;

  Register() = default;

  template <class T>
  CW_HOST_DEVICE Register(T value) {
    static_assert(sizeof(T) <= 8, "an operand of inline PTX has at most 64 bits; split this one");
    if constexpr (std::is_integral<T>::value) {
      bits = value;
    } else {
      bits = reinterpret<BitsOf<T>>(value);
    }
  }

  template <class T>
  CW_HOST_DEVICE operator T() const {
    return reinterpret<T>(BitsOf<T>(std::is_same<T, bool>::value ? bits != 0 : bits));
  }

  CW_HOST_DEVICE long long number() const { return bits; }
};

// Unlike a register, a number in the text keeps its value when read as float or double.
struct Literal {
  type_b64 bits;
  float as_float;
  double as_double;

  static CW_HOST_DEVICE Literal whole(long long value) {
    return {type_b64(value), float(value), double(value)};
  }
  static CW_HOST_DEVICE Literal single(type_b32 bits) {
    return {bits, reinterpret<float>(bits), reinterpret<float>(bits)};
  }
  static CW_HOST_DEVICE Literal wide(type_b64 bits) {
    return {bits, float(reinterpret<double>(bits)), reinterpret<double>(bits)};
  }

  template <class T>
  CW_HOST_DEVICE operator T() const {
    if constexpr (std::is_floating_point<T>::value) {
      return sizeof(T) == 4 ? as_float : T(as_double);
    } else {
      return Register(bits);
    }
  }
};

// What an instruction with several destinations gives. Later ones may be left out.
template <unsigned count>
struct Results {
  Register values[count];

  template <class... Targets>
  CW_DEVICE void into(Targets&&... targets) const {
    unsigned next = 0;
    ((targets = values[next++]), ...);
  }
};

// What the function for a whole statement gives, if that is more than one register.
template <unsigned count>
using Registers = type_b64 __attribute__((ext_vector_type(count)));

// An output keeps its old value if the instruction that writes it is predicated off.
template <class T>
CW_HOST_DEVICE Register held_in(const T& output) {
  static_assert(sizeof(T) <= 8, "an operand of inline PTX has at most 64 bits; split this one");
  BitsOf<T> bits;
  __builtin_memcpy(&bits, (const void*)&output, sizeof(T));
  Register held;
  held.bits = bits;
  return held;
}

template <class T>
CW_HOST_DEVICE void write_back(T& output, const Register& value) {
  const BitsOf<T> bits = BitsOf<T>(value.bits);
  if constexpr (std::is_volatile<T>::value) {
    *(volatile BitsOf<T>*)&output = bits;
  } else {
    __builtin_memcpy((void*)&output, &bits, sizeof(T));
  }
}

template <class Mods, class T>
CW_DEVICE T op_move(T value) {
  return value;
}

template <class Mods, class T, class... Sources>
CW_DEVICE Results<sizeof...(Sources)> op_move_vector(Sources... sources) {
  return {{op_move<Mods, T>(sources)...}};
}

template <class Mods, class T>
CW_DEVICE Results<2> op_pack_wide(type_b32 x, type_b32 y, type_b32 z, type_b32 w) {
  return {{T(y) << 32 | x, T(w) << 32 | z}};
}

template <class Mods, class T>
CW_DEVICE Results<4> op_unpack_wide(T low, T high) {
  return {{type_b32(low), low >> 32, type_b32(high), high >> 32}};
}

template <class Mods, class T, class... Sources>
CW_DEVICE T op_pack(Sources... sources) {
  const typename Word<sizeof(T) / sizeof...(sources)>::type parts[] = {sources...};
  return __builtin_bit_cast(T, parts);
}

template <class Mods, class T, unsigned count>
CW_DEVICE Results<count> op_unpack(T value) {
  Results<count> parts;
#pragma unroll
  for (unsigned i = 0; i < count; i++) {
    parts.values[i] = typename Word<sizeof(T) / count>::type(value >> i * (width<T>() / count));
  }
  return parts;
}

// For hints, and for waiting on copies that were made at once.
template <class Mods, class... Types, class... Ignored>
CW_DEVICE void op_nothing(Ignored...) {}

// A cache policy is opaque, and no access heeds it.
template <class Mods, class T, class... Ignored>
CW_DEVICE T op_policy(Ignored...) {
  return 0;
}

}  // namespace ptx
}  // namespace crosswave

#endif
