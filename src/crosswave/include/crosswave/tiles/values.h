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

// The host pass is told of every builtin, and only parses what uses them.
#ifdef __HIP_DEVICE_COMPILE__
#define CW_HAS_INSTRUCTION(name) __has_builtin(__builtin_amdgcn_##name)
#else
#define CW_HAS_INSTRUCTION(name) 0
#endif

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

template <class Sum, class First, class Second, unsigned length>
CW_DEVICE Sum add_product(Sum sum, const Values<First, length>& a,
                          const Values<Second, length>& b) {
#pragma unroll
  for (unsigned k = 0; k < length; k++) sum = add_product(sum, a[k], b[k]);
  return sum;
}

}  // namespace tiles
}  // namespace crosswave

#endif
