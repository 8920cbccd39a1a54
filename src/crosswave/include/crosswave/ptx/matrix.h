// PTX's matrix instructions, in NVIDIA's register layout.
#ifndef CROSSWAVE_PTX_MATRIX_H
#define CROSSWAVE_PTX_MATRIX_H

#include "../tiles/quads.h"
#include "memory.h"
#include "threads.h"

namespace crosswave {
namespace ptx {

typedef tiles::Nibbles<true> type_s4;
typedef tiles::Nibbles<false> type_u4;
typedef tiles::Bits<true> type_b1;

// What the tiles call an operand's type.
template <class Mods, class T>
using Factor = typename std::conditional<
    std::is_same<T, type_tf32>::value, float,
    typename std::conditional<Mods::has(mod_and), tiles::Bits<false>, T>::type>::type;

// The sources are the registers of a, b and c. Halves of c and d come two to a register.
template <class Mods, class Out, class TypeA, class TypeB, class In, class... Sources>
CW_DEVICE Results<4> op_mma(Sources... sources) {
  constexpr bool in_pairs = std::is_same<In, Half>::value;
  constexpr unsigned rows = Mods::has(mod_m8n8k4, mod_m8n8k16, mod_m8n8k32, mod_m8n8k128) ? 1 : 2;
  constexpr unsigned operands = sizeof...(sources) - (in_pairs ? rows : 2 * rows);
  typedef Factor<Mods, TypeA> First;
  typedef Factor<Mods, TypeB> Second;
  typedef typename std::conditional<in_pairs, float, In>::type Sum;
  typedef tiles::Quads<First, Second, Sum, rows, operands / (rows + 1)> Product;
  lane_of_32<Mods>();

  // A number in the text means something else to each type, so all are read as both.
  const typename std::conditional<sizeof(First) == 8, double, unsigned>::type words[] = {
      sources...};
  const typename std::conditional<in_pairs, type_f16x2, In>::type given[] = {sources...};
  typename Product::Left a;
  typename Product::Right b;
  typename Product::Sums sums;
#pragma unroll
  for (unsigned i = 0; i < a.count; i++) {
    a[i] = tiles::as_read(tiles::split<First>(words[i]));
    if (i < b.count) b[i] = tiles::as_read(tiles::split<Second>(words[a.count + i]));
  }
#pragma unroll
  for (unsigned i = 0; i < sums.count; i++) {
    if constexpr (in_pairs) {
      sums[i] = tiles::split<Half>(given[operands + i / 2])[i % 2].widen();
    } else {
      sums[i] = given[operands + i];
    }
  }

  sums = tiles::accumulate(sums, Mods::has(mod_satfinite),
                           [&](const typename Product::Sums& start) __attribute__((always_inline)) {
                             return Product::multiply(a, b, start);
                           });
  Results<4> results = {};
#pragma unroll
  for (unsigned i = 0; i < (in_pairs ? rows : sums.count); i++) {
    if constexpr (in_pairs) {
      results.values[i] = type_f16x2{Half::nearest(sums[2 * i]), Half::nearest(sums[2 * i + 1])};
    } else {
      results.values[i] = sums[i];
    }
  }
  return results;
}

// Each eight lanes give the addresses of one 8 x 8 matrix's rows. Quad g gets its row or column g.
template <class Mods, class T>
CW_DEVICE Results<4> op_ldmatrix(type_u64 address) {
  constexpr unsigned count = Mods::has(mod_x4) ? 4 : Mods::has(mod_x2) ? 2 : 1;
  typedef typename std::conditional<Mods::has(mod_shared), type_u32, type_u64>::type Address;
  const unsigned quad = lane_of_32<Mods>() / 4, t = lane() % 4;
  const tiles::InStep warp;
  Results<4> results = {};
#pragma unroll
  for (unsigned i = 0; i < count; i++) {
    const auto row = [&](unsigned number) __attribute__((always_inline)) {
      return (const T*)pointer<Mods>(read_lane(Address(address), 8 * i + number));
    };
    if constexpr (Mods::has(mod_trans)) {
      results.values[i] = Pair<T>{load<Caching::normal>(row(2 * t) + quad),
                                  load<Caching::normal>(row(2 * t + 1) + quad)};
    } else {
      results.values[i] = load<Caching::normal>((const type_b32*)row(quad) + t);
    }
  }
  return results;
}

template <class Mods, class T>
CW_DEVICE type_b32 op_movmatrix(type_b32 value) {
  const unsigned quad = lane_of_32<Mods>() / 4, source = lane() % 4 * 8 + quad / 2;
  const T low = read_lane(value, source) >> quad % 2 * 16;
  const T high = read_lane(value, source + 4) >> quad % 2 * 16;
  return type_b32(high) << 16 | low;
}

}  // namespace ptx
}  // namespace crosswave

#endif
