// Products in the register layout that the PTX ISA documents for `mma`.
//
// A warp is eight quads of lanes. Quad g holds row g of a, row g + 8 if there are 16, and column g
// of b, and its lanes take turns at the words along k. Lane t of it has the sums of those rows in
// columns 2t and 2t + 1. A lane's registers count rows first, then turns.
#ifndef CROSSWAVE_TILES_QUADS_H
#define CROSSWAVE_TILES_QUADS_H

#include "tensor_core.h"
#include "warp_tile.h"

namespace crosswave {
namespace tiles {

template <class T>
using WordOf = Values<T, sizeof(T) < 4 ? 4 / sizeof(T) : 1>;

template <class T>
CW_DEVICE T read_warp_lane(T value, unsigned source) {
  return read_wave_lane(value, wave_lane() / 32 * 32 + source);
}

// Reads from two lanes of the wave, one of each kind, what they offer to readers of this kind.
// Lanes that offer and lanes that read both come in two kinds, so two shuffles are enough.
template <class T>
CW_DEVICE Values<T, 2> cross(T for_0, T for_1, bool offers_as, bool reads_as, unsigned lane_0,
                             unsigned lane_1) {
  const T same = read_wave_lane(offers_as ? for_1 : for_0, reads_as ? lane_1 : lane_0);
  const T other = read_wave_lane(offers_as ? for_0 : for_1, reads_as ? lane_0 : lane_1);
  return {{reads_as ? other : same, reads_as ? same : other}};
}

// A lane holds `rows` rows of a, with `turns` words in each.
template <class First, class Second, class Sum, unsigned rows, unsigned turns>
struct Quads {
  typedef Values<WordOf<First>, rows * turns> Left;
  typedef Values<WordOf<Second>, turns> Right;
  typedef Values<Sum, 2 * rows> Sums;

  static CW_DEVICE Sums multiply(const Left& a, const Right& b, const Sums& sums) {
    if constexpr (std::is_same<First, double>::value) {
      if constexpr (CW_HAS_CDNA2_MFMA) {
        if (__builtin_expect(whole_wave_runs(), true)) return by_doubles(a[0][0], b[0][0], sums);
      }
    } else if constexpr (rows == 2 && (sizeof(First) < 4 || std::is_same<First, float>::value)) {
      if constexpr (WarpTile<Second, First>::on_matrix_cores) return by_tile(a, b, sums);
    }
    return by_shuffles(a, b, sums);
  }

 private:
  static CW_DEVICE Sums by_shuffles(const Left& a, const Right& b, Sums sums) {
    const unsigned lane = warp_lane();
#pragma nounroll
    for (unsigned t = 0; t < 4; t++) {
      const Left x = read_warp_lane(a, lane / 4 * 4 + t);
#pragma unroll
      for (unsigned column = 0; column < 2; column++) {
        const Right y = read_warp_lane(b, (lane % 4 * 2 + column) * 4 + t);
#pragma unroll
        for (unsigned i = 0; i < Left::count; i++) {
          Sum& sum = sums[i % rows * 2 + column];
          sum = add_product(sum, x[i], y[i / rows]);
        }
      }
    }
    return sums;
  }

  // Computes the transpose. Lane n of the tile gets row n % 16, and its first four sums are columns
  // 0 to 3, or 4 to 7. The instructions for the other four are dropped where they are separate.
  static CW_DEVICE Sums by_tile(const Left& a, const Right& b, Sums sums) {
    typedef WarpTile<Second, First> Tile;
    constexpr unsigned per_word = WordOf<First>::count, at_once = Tile::depth / per_word / 4;
    const auto a_words = split<unsigned>(a);
    const auto b_words = split<unsigned>(b);
    const unsigned lane = warp_lane(), start = wave_lane() - lane;
    const Spot left = Tile::left_spot(lane, 0), right = Tile::right_spot(lane, 0);
    const unsigned column = (left.line / 8 * 4 + left.line % 4) % 8;

    // The tile's k has the words of a quad's lanes 0 and 1, turn by turn, then those of 2 and 3.
    const auto source = [](unsigned k, unsigned i) {
      return (k / per_word + i) / (2 * at_once) * 2 + i % 2;
    };
    typename Tile::Sums products = {};
#pragma unroll
    for (unsigned first = 0; first < turns; first += at_once) {
      auto x = split<unsigned>(typename Tile::Left{});
      auto y = split<unsigned>(typename Tile::Right{});
#pragma unroll
      for (unsigned i = 0; i < x.count; i++) {
        const unsigned turn = first + i / 2 % at_once;
        if (turn < turns) x[i] = read_warp_lane(b_words[turn], column * 4 + source(left.k, i));
      }
#pragma unroll
      for (unsigned i = 0; i < y.count; i += 2) {
        const unsigned turn = first + i / 2 % at_once;
        if (turn >= turns) continue;
        const unsigned from = start + right.line % 8 * 4 + source(right.k, i);
        const auto pair = cross(a_words[2 * turn], a_words[2 * turn + 1], lane % 2, right.line / 8,
                                from, from + 1);
        y[i] = pair[0], y[i + 1] = pair[1];
      }
      products = Tile::multiply(reinterpret<typename Tile::Left>(x),
                                reinterpret<typename Tile::Right>(y), products);
    }

    const unsigned from = start + lane % 4 / 2 * 16 + lane / 4;
#pragma unroll
    for (unsigned i = 0; i < 2; i++) {
      const auto pair = cross(products[i], products[2 + i], lane / 8 % 2, lane % 2, from, from + 8);
      sums[i] = add_product(sums[i], pair[0], Sum(1));
      sums[2 + i] = add_product(sums[2 + i], pair[1], Sum(1));
    }
    return sums;
  }

  // The two warps' products are the diagonal blocks of one 16 x 16 x 4, whose lane n takes line
  // n % 16 at k = n / 16, and gives column n % 16 of every fourth row from n / 16 on.
  static CW_DEVICE Sums by_doubles(Sum a, Sum b, const Sums& sums) {
    const unsigned lane = wave_lane(), source = lane % 16 * 4 + lane / 16;
    const Vector<Sum, 4> d =
        Mfma<Sum>::whole(read_wave_lane(a, source), read_wave_lane(b, source), Vector<Sum, 4>{});
    const bool of_second_warp = lane / 8 % 2;
    const unsigned from = lane / 4 % 4 * 16 + lane / 32 * 8 + lane % 4 * 2;
    const auto pair = cross<Sum>(of_second_warp ? d[2] : d[0], of_second_warp ? d[3] : d[1],
                                 lane % 2, lane / 16 % 2, from, from + 1);
    return {{sums[0] + pair[0], sums[1] + pair[1]}};
  }
};

}  // namespace tiles
}  // namespace crosswave

#endif
