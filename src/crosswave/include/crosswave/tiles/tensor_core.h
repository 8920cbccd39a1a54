// Where the arithmetic of NVIDIA's tensor cores is more than a sum of products.
#ifndef CROSSWAVE_TILES_TENSOR_CORE_H
#define CROSSWAVE_TILES_TENSOR_CORE_H

#include "values.h"

namespace crosswave {
namespace tiles {

// A word of eight 4-bit integers, and one of 32 bits whose product is AND or XOR.
template <bool is_signed>
struct Nibbles {
  unsigned word;
};

template <bool by_xor>
struct Bits {
  unsigned word;
};

template <bool a_signed, bool b_signed>
CW_DEVICE int add_product(int sum, Nibbles<a_signed> a, Nibbles<b_signed> b) {
#pragma unroll
  for (int i = 0; i < 8; i++) {
    sum = add_product(sum, part_of(a.word, i, 4, a_signed), part_of(b.word, i, 4, b_signed));
  }
  return sum;
}

template <bool by_xor>
CW_DEVICE int add_product(int sum, Bits<by_xor> a, Bits<by_xor> b) {
  return unsigned(sum) + __builtin_popcount(by_xor ? a.word ^ b.word : a.word & b.word);
}

// A float operand is tf32: its last 13 bits are not read.
template <class T, unsigned length>
CW_DEVICE Values<T, length> as_read(Values<T, length> values) {
  if constexpr (std::is_same<T, float>::value) {
#pragma unroll
    for (float& item : values.items) item = reinterpret<T>(reinterpret<unsigned>(item) & ~0x1fffu);
  }
  return values;
}

// `multiply` takes sums and gives new ones. Integers that saturate do so once, at the end.
template <class Sum, unsigned length, class Multiply>
CW_DEVICE Values<Sum, length> accumulate(Values<Sum, length> sums, bool saturates,
                                         Multiply multiply) {
  if constexpr (std::is_integral<Sum>::value) {
    if (saturates) {
      const Values<Sum, length> products = multiply(Values<Sum, length>{});
#pragma unroll
      for (unsigned i = 0; i < length; i++) {
        sums[i] = clamp_part((long long)sums[i] + products[i], 32, true);
      }
      return sums;
    }
  }
  return multiply(sums);
}

}  // namespace tiles
}  // namespace crosswave

#endif
