// What every tile product is made of.
//
// A tile adds the product of a 16 x depth matrix, a, and a depth x 16 matrix, b, to 16 x 16 sums.
// Each kind of tile has these members:
//   depth, on_matrix_cores
//   Left, Right, Sums   the Values that one lane holds of a, of b and of the sums
//   left_spot(lane, i), right_spot(lane, i), sum_cell(lane, i)   where item i of those belongs
//   multiply(a, b, sums)   gives the new sums
#ifndef CROSSWAVE_TILES_VALUES_H
#define CROSSWAVE_TILES_VALUES_H

#include <type_traits>

#include "../maths/narrow.h"
#include "../maths/packed.h"

namespace crosswave {
namespace tiles {

constexpr unsigned side = 16;

// `line` is a row of a, or a column of b.
struct Spot {
  unsigned line, k;
};

struct Cell {
  unsigned row, column;
};

template <class T, unsigned length>
struct alignas(length * sizeof(T) < 16 ? length * sizeof(T) : 16) Values {
  static constexpr unsigned count = length;
  T items[length];

  CW_DEVICE T& operator[](unsigned i) { return items[i]; }
  CW_DEVICE const T& operator[](unsigned i) const { return items[i]; }
};

template <class T, unsigned length>
using Vector = T __attribute__((ext_vector_type(length)));

// The same bits, as parts of another size.
template <class Part, class Whole>
CW_DEVICE Values<Part, sizeof(Whole) / sizeof(Part)> split(const Whole& whole) {
  return reinterpret<Values<Part, sizeof(Whole) / sizeof(Part)>>(whole);
}

// Half, Bfloat and float are summed in float, and integers in int.
template <class T>
using SumOf = typename std::conditional<std::is_integral<T>::value, int, float>::type;

CW_DEVICE float add_product(float sum, float a, float b) { return __builtin_fmaf(a, b, sum); }
CW_DEVICE double add_product(double sum, double a, double b) { return __builtin_fma(a, b, sum); }
CW_DEVICE int add_product(int sum, int a, int b) { return unsigned(sum) + a * b; }
CW_DEVICE float add_product(float sum, Half a, Half b) {
  return add_product(sum, a.widen(), b.widen());
}
CW_DEVICE float add_product(float sum, Bfloat a, Bfloat b) {
  return add_product(sum, a.widen(), b.widen());
}

CW_DEVICE float add_product(float sum, Halves a, Halves b) {
#if CW_HAS_INSTRUCTION(fdot2)
  return __builtin_amdgcn_fdot2(a, b, sum, false);
#else
  return add_product(add_product(sum, float(a.x), float(b.x)), float(a.y), float(b.y));
#endif
}

// Halves and bytes go a word at a time, for the GPUs that have dot products.
template <class Sum, class First, class Second, unsigned length>
CW_DEVICE Sum add_product(Sum sum, const Values<First, length>& a,
                          const Values<Second, length>& b) {
  if constexpr (std::is_same<First, Half>::value && length % 2 == 0) {
    return add_product(sum, split<Halves>(a), split<Halves>(b));
  } else if constexpr (std::is_integral<First>::value && sizeof(First) == 1 && length % 4 == 0) {
    const auto x = split<unsigned>(a), y = split<unsigned>(b);
#pragma unroll
    for (unsigned k = 0; k < x.count; k++) {
      sum = dot_product(8, 0, std::is_signed<First>::value, std::is_signed<Second>::value, x[k],
                        y[k], sum);
    }
  } else {
#pragma unroll
    for (unsigned k = 0; k < length; k++) sum = add_product(sum, a[k], b[k]);
  }
  return sum;
}

}  // namespace tiles
}  // namespace crosswave

#endif
