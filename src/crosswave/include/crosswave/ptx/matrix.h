// PTX's matrix instructions, in NVIDIA's register layout.
#ifndef CROSSWAVE_PTX_MATRIX_H
#define CROSSWAVE_PTX_MATRIX_H

#include "../maths/directed.h"
#include "../tiles/quad_pairs.h"
#include "../tiles/sparse.h"
#include "convert.h"
#include "memory.h"
#include "threads.h"

namespace crosswave {
namespace ptx {

typedef tiles::Bit<true> type_b1;
typedef tiles::Float8<4> type_e4m3;
typedef tiles::Float8<5> type_e5m2;

// What the tiles call an operand's type.
template <class Mods, class T>
using Factor = typename std::conditional<
    std::is_same<T, type_tf32>::value, float,
    typename std::conditional<Mods::has(mod_and), tiles::Bit<false>, T>::type>::type;

// The registers of a, b and c, in that order. Halves of c come two to a register.
template <class Sum, unsigned count>
struct MatrixSources {
  static constexpr unsigned step = std::is_same<Sum, Half>::value ? 2 : 1;

  // A number in the text means something else to each type, so all are read as both.
  type_b32 words[count];
  typename std::conditional<step == 2, type_b32, Sum>::type sums[count];

  CW_DEVICE tiles::Held sums_from(unsigned first, unsigned length) const {
    tiles::Held held = {};
#pragma unroll
    for (unsigned i = 0; i < length; i += step)
      held[i] = reinterpret<type_b32>(sums[first + i / step]);
    return held;
  }
};

template <class Sum>
CW_DEVICE Results<8> matrix_results(tiles::Held sums) {
  constexpr unsigned step = MatrixSources<Sum, 1>::step;
  Results<8> results = {};
#pragma unroll
  for (unsigned i = 0; i < 8; i += step) results.values[i / step] = type_b32(sums[i]);
  return results;
}

template <class Mods, class Out, class TypeA, class TypeB, class Sum, class... Sources>
CW_DEVICE Results<8> op_mma(Sources... sources) {
  typedef MatrixSources<Sum, sizeof...(sources)> Given;
  constexpr unsigned halves = Mods::has(mod_m8n8k16, mod_m8n8k32, mod_m8n8k128) ? 1 : 2;
  constexpr unsigned turns = (sizeof...(sources) - 2 * halves / Given::step) / (halves + 1);
  constexpr unsigned form =
      tiles::Form::of(8 * halves, 8, turns, Given::step == 2, Mods::has(mod_satfinite));
  lane_of_32<Mods>();
  tiles::gather_warp();

  const Given given = {{sources...}, {sources...}};
  tiles::Held a = {}, b = {};
#pragma unroll
  for (unsigned i = 0; i < halves * turns; i++) {
    a[i % halves * 2 + i / halves] = given.words[i];
    if (i < turns) b[i] = given.words[halves * turns + i];
  }
  const tiles::Held c = given.sums_from((halves + 1) * turns, 2 * halves);
  typedef Factor<Mods, TypeA> First;
  return matrix_results<Sum>(tiles::add_tile<First, Factor<Mods, TypeB>, Sum, form>(a, b, c));
}

// The metadata and the selector follow c.
template <class Mods, class Out, class TypeA, class TypeB, class Sum, class... Sources>
CW_DEVICE Results<8> op_mma_sparse(Sources... sources) {
  constexpr unsigned count = sizeof...(sources);
  typedef MatrixSources<Sum, count> Given;
  constexpr unsigned slabs = (count - 2 - 4 / Given::step) / 4;
  lane_of_32<Mods>();
  tiles::gather_warp();

  const Given given = {{sources...}, {sources...}};
  const auto add = [&](tiles::EightSums<Sum> sums) __attribute__((always_inline)) {
#pragma unroll
    for (unsigned slab = 0; slab < slabs; slab++) {
      const type_b32 *a = given.words + 2 * slab, *b = a + 2 * slabs;
      sums = tiles::add_sparse<Factor<Mods, TypeA>, Factor<Mods, TypeB>, slabs>(
          slab, tiles::Vector<unsigned, 2>{a[0], a[1]}, tiles::Held{b[0], b[1]}, sums,
          given.words[count - 2], given.words[count - 1]);
    }
    return sums;
  };
  const tiles::Held c = given.sums_from(4 * slabs, 4);
  return matrix_results<Sum>(tiles::accumulate<Sum>(c, Mods::has(mod_satfinite), add));
}

// Whether the first of the two layouts, or the second, is `.row`.
template <Modifier... given>
constexpr bool is_by_rows(With<given...>, unsigned which) {
  constexpr Modifier all[] = {given...};
  for (Modifier modifier : all) {
    if ((modifier == mod_row || modifier == mod_col) && which-- == 0) return modifier == mod_row;
  }
  return false;
}

template <class Mods, class Out, class TypeA, class TypeB, class In, class... Sources>
CW_DEVICE Results<8> op_mma_quad_pairs(Sources... sources) {
  lane_of_32<Mods>();
  tiles::gather_warp();
  const MatrixSources<In, sizeof...(sources)> given = {{sources...}, {sources...}};
  const type_b64 a = type_b64(given.words[1]) << 32 | given.words[0];
  const type_b64 b = type_b64(given.words[3]) << 32 | given.words[2];
  constexpr bool a_by_lines = is_by_rows(Mods(), 0), b_by_lines = !is_by_rows(Mods(), 1);
  return matrix_results<Out>(
      tiles::add_in_quad_pairs<Out, In, a_by_lines, b_by_lines>(a, b, given.sums_from(4, 8)));
}

template <class Mods, class... Types>
CW_DEVICE Results<2> op_mma_doubles(double a, double b, double c0, double c1) {
  lane_of_32<Mods>();
  tiles::gather_warp();
  tiles::Vector<double, 2> sums = {c0, c1};
  if constexpr (Mods::rounding() == Rounding::nearest) {
    sums = __cw_tile_add_doubles(a, b, c0, c1);
  } else {
    sums = tiles::add_doubles_by_shuffles(a, b, sums, [](double sum, double x, double y) {
      return directed_fused(x, y, sum, Mods::rounding());
    });
  }
  return {{double(sums[0]), double(sums[1])}};
}

// Each eight lanes give the addresses of one 8 x 8 matrix's rows. Quad g has its row or column g.
constexpr unsigned rows_by_lanes = tiles::Strip::by_lanes | tiles::Strip::shared;

template <class Mods, class T>
CW_DEVICE Results<4> op_ldmatrix(type_u64 address) {
  constexpr unsigned count = Mods::has(mod_x4) ? 4 : Mods::has(mod_x2) ? 2 : 1;
  constexpr unsigned kind = rows_by_lanes | (Mods::has(mod_trans) ? sizeof(T) : 0);
  lane_of_32<Mods>();
  const tiles::InStep warp;
  Results<4> results = {};
#pragma unroll
  for (unsigned i = 0; i < count; i++) {
    results.values[i] = tiles::load_strip<kind>(pointer<Mods>(address), 0, 8 * i, 0);
  }
  return results;
}

template <class Mods, class T, class... Sources>
CW_DEVICE void op_stmatrix(type_u64 address, Sources... sources) {
  const type_b32 words[] = {sources...};
  const unsigned quad = lane_of_32<Mods>() / 4, t = lane() % 4, start = tiles::warp_start();
  const tiles::InStep warp;
#pragma unroll
  for (unsigned i = 0; i < sizeof...(sources); i++) {
    const tiles::Strip strip = {rows_by_lanes, pointer<Mods>(address), 0, 8 * i, 0};
    if constexpr (Mods::has(mod_trans)) {
      store<Caching::normal>((T*)strip.row(start, 2 * t) + quad, T(words[i]));
      store<Caching::normal>((T*)strip.row(start, 2 * t + 1) + quad, T(words[i] >> 16));
    } else {
      store<Caching::normal>((type_b32*)strip.row(start, quad) + t, words[i]);
    }
  }
}

template <class Mods, class T>
CW_DEVICE type_b32 op_movmatrix(type_b32 value) {
  const unsigned quad = lane_of_32<Mods>() / 4, source = lane() % 4 * 8 + quad / 2;
  tiles::gather_warp();
  const T low = tiles::read_warp_lane(value, source) >> quad % 2 * 16;
  const T high = tiles::read_warp_lane(value, source + 4) >> quad % 2 * 16;
  return type_b32(high) << 16 | low;
}

}  // namespace ptx
}  // namespace crosswave

#endif
