// The GEMM's kernel: each block computes 128 x 128 sums, from panels of A and B in LDS.
#ifndef CROSSWAVE_GEMM_BLOCK_H
#define CROSSWAVE_GEMM_BLOCK_H

#include "panel.h"

namespace crosswave {
namespace blocked {

// The sums leave through LDS, a strip of rows at a time, so that whole rows of C are written at
// once.
constexpr unsigned strip_rows = 2 * tiles::side;
typedef float Strip[strip_rows][lines + 4];

// The waves stand in two rows. Together they cover a strip, and each has its tiles in every strip.
template <class T>
class WaveSums {
  typedef tiles::WaveTile<T> Tile;
  static constexpr unsigned strips = lines / strip_rows, waves_across = threads / wave_size / 2;
  static constexpr unsigned across = lines / tiles::side / waves_across;
  // Plain arithmetic is long enough without unrolling, and would run out of registers.
  static constexpr unsigned unrolled = Tile::on_matrix_cores ? Panel<T>::depth / Tile::depth : 1;

  typename Tile::Sums sums_[strips][across] = {};

  static CW_DEVICE unsigned lane() { return threadIdx.x % wave_size; }
  static CW_DEVICE unsigned row() { return threadIdx.x / wave_size / waves_across * tiles::side; }
  static CW_DEVICE unsigned column(unsigned n) {
    return (threadIdx.x / wave_size % waves_across * across + n) * tiles::side;
  }

  template <class Operand, tiles::Spot spot_of(unsigned, unsigned)>
  static CW_DEVICE Operand read(Panel<T>& panel, unsigned line, unsigned k) {
    constexpr unsigned length = Tile::held * sizeof(T) < 16 ? Tile::held : 16 / sizeof(T);
    Operand operand;
#pragma unroll
    for (unsigned i = 0; i < Operand::count; i += length) {
      const tiles::Spot spot = spot_of(lane(), i);
      const auto run = panel.template run<length>(line + spot.line, k + spot.k);
      __builtin_memcpy(&operand[i], &run, sizeof run);
    }
    return operand;
  }

 public:
  CW_DEVICE void add_products(Panel<T>& a, Panel<T>& b) {
#pragma unroll unrolled
    for (unsigned k = 0; k < Panel<T>::depth; k += Tile::depth) {
      typename Tile::Right right[across];
#pragma unroll
      for (unsigned n = 0; n < across; n++) {
        right[n] = read<typename Tile::Right, Tile::right_spot>(b, column(n), k);
      }
#pragma unroll
      for (unsigned s = 0; s < strips; s++) {
        const auto left = read<typename Tile::Left, Tile::left_spot>(a, s * strip_rows + row(), k);
#pragma unroll
        for (unsigned n = 0; n < across; n++) {
          sums_[s][n] = Tile::multiply(left, right[n], sums_[s][n]);
        }
      }
    }
  }

  CW_DEVICE void write_strip(unsigned s, Strip& strip) const {
#pragma unroll
    for (unsigned n = 0; n < across; n++) {
#pragma unroll
      for (unsigned i = 0; i < Tile::Sums::count; i++) {
        const tiles::Cell cell = Tile::sum_cell(lane(), i);
        strip[row() + cell.row][column(n) + cell.column] = sums_[s][n][i];
      }
    }
  }
};

// Matrices that are stored row by row, `stride` items apart, with `batch_stride` between them.
template <class T>
struct Matrices {
  T* items;
  long stride, batch_stride;
};

template <class T, class Out>
struct Problem {
  unsigned m, n, k;
  float alpha, beta;
  Matrices<const T> a, b;
  Matrices<Out> c;
};

CW_HOST_DEVICE unsigned blocks_along(unsigned size) { return (size + lines - 1) / lines; }

template <class T, class Out>
CW_DEVICE void update(const Problem<T, Out>& p, Out& item, float sum) {
  const float value = p.alpha * sum;
  if constexpr (std::is_same<Out, float>::value) {
    item = p.beta == 0 ? value : __builtin_fmaf(p.beta, item, value);
  } else {
    item = Out::nearest(p.beta == 0 ? value : __builtin_fmaf(p.beta, item.widen(), value));
  }
}

// For a grid along x, of one block for each part of each matrix of C.
template <bool transpose_a, bool transpose_b, class T, class Out>
CW_DEVICE void compute_block(const Problem<T, Out>& p) {
  __shared__ union {
    Panel<T> panels[2];
    Strip strip;
  } lds;
  const unsigned across = blocks_along(p.n), down = blocks_along(p.m);
  const unsigned batch = blockIdx.x / across / down;
  const unsigned top = blockIdx.x / across % down * lines, left = blockIdx.x % across * lines;

  Loader<T, !transpose_a> a(p.a.items + batch * p.a.batch_stride, p.a.stride, top, p.m);
  Loader<T, transpose_b> b(p.b.items + batch * p.b.batch_stride, p.b.stride, left, p.n);
  const unsigned reach = Panel<T>::depth + ::max(a.margin(), b.margin());
  WaveSums<T> sums;
  for (unsigned k = 0; k < p.k;) {
    bool is_whole = k + reach <= p.k;
    if (is_whole) {
      a.fetch(k), b.fetch(k);
    } else {
      a.fetch_edge(k, p.k), b.fetch_edge(k, p.k);
    }
    do {
      a.store(lds.panels[0]), b.store(lds.panels[1]);
      __syncthreads();
      k += Panel<T>::depth;
      is_whole = k + reach <= p.k;
      if (is_whole) a.fetch(k), b.fetch(k);
      sums.add_products(lds.panels[0], lds.panels[1]);
      __syncthreads();
    } while (is_whole);
  }

  const unsigned column = threadIdx.x % lines;
  Out* const c = p.c.items + batch * p.c.batch_stride + left + column;
#pragma unroll
  for (unsigned first = 0; first < lines; first += strip_rows) {
    sums.write_strip(first / strip_rows, lds.strip);
    __syncthreads();
#pragma nounroll
    for (unsigned row = threadIdx.x / lines; row < strip_rows; row += threads / lines) {
      if (top + first + row >= p.m || left + column >= p.n) break;
      update(p, c[(top + first + row) * p.c.stride], lds.strip[row][column]);
    }
    __syncthreads();
  }
}

template <bool transpose_a, bool transpose_b, class T, class Out>
__global__ __launch_bounds__(threads) void gemm_kernel(Problem<T, Out> problem) {
  compute_block<transpose_a, transpose_b>(problem);
}

}  // namespace blocked
}  // namespace crosswave

#endif
