// The tile that a whole wave works on, filled and read through its own formulas.
#include <crosswave/tiles/wave_tile.h>

#include "matrices.h"

using namespace crosswave::tiles;

template <class T>
__global__ void multiply(const T* a, const T* b, float* out) {
  typedef WaveTile<T> Tile;
  const unsigned lane = crosswave::wave_lane();
  typename Tile::Sums sums = {};
  for (unsigned k = 0; k < 32; k += Tile::depth) {
    typename Tile::Left left;
    typename Tile::Right right;
    for (unsigned i = 0; i < left.count; i++) {
      left[i] = a[Tile::left_spot(lane, i).line * 32 + k + Tile::left_spot(lane, i).k];
    }
    for (unsigned i = 0; i < right.count; i++) {
      right[i] = b[(k + Tile::right_spot(lane, i).k) * 16 + Tile::right_spot(lane, i).line];
    }
    sums = Tile::multiply(left, right, sums);
  }
  for (unsigned i = 0; i < sums.count; i++) {
    out[Tile::sum_cell(lane, i).row * 16 + Tile::sum_cell(lane, i).column] = sums[i];
  }
}

template <class T>
void check_product(Format format) {
  const Matrix a = random_matrix(16, 32, format), b = random_matrix(32, 16, format);
  T *left = managed<T>(512), *right = managed<T>(512);
  float* out = managed<float>(256);
  for (int i = 0; i < 512; i++) put(left, i, format, a.cells[i]), put(right, i, format, b.cells[i]);
  multiply<<<1, 64>>>(left, right, out);
  finish_kernels();
  const Matrix expected = product(a, b, random_matrix(16, 16, 0, 0));
  CHECK(std::equal(out, out + 256, expected.cells.begin()));
}

int main() {
  check_product<crosswave::Half>(f16);
  check_product<crosswave::Bfloat>(bf16);
  check_product<float>(f32);
  return verdict();
}
