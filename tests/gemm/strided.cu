// The GEMM from CUDA source, on matrices with gaps between their rows and batches.
//
// The gaps hold NaN, and an inaccessible page follows each array's last item.
#include <crosswave/gemm.h>
#include <cuda_fp16.h>
#include <sys/mman.h>

#include <cmath>
#include <cstdio>

using crosswave::Transpose;

constexpr int kBatches = 2;

struct Matrices {
  long ld, stride, count;
  half* items;

  Matrices(int rows, int columns, int gap) : ld(columns + gap), stride(rows * ld + 5) {
    count = (kBatches - 1) * stride + (rows - 1) * ld + columns;
    const long usable = (2 * count + 4095) / 4096 * 4096;
    char* start = (char*)mmap(nullptr, usable + 4096, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
    mprotect(start, usable, PROT_READ | PROT_WRITE);
    cudaHostRegister(start, usable, cudaHostRegisterMapped);
    items = (half*)(start + usable) - count;
    for (long i = 0; i < count; i++) {
      const bool is_gap = i % stride >= rows * ld || i % stride % ld >= columns;
      items[i] = is_gap ? NAN : rand() % 5 - 2;
    }
  }

  float at(int batch, int row, int column) const {
    return items[batch * stride + row * ld + column];
  }
};

bool agrees(bool transposed, int m, int n, int k, int gap) {
  const Matrices a(transposed ? k : m, transposed ? m : k, gap);
  const Matrices b(transposed ? n : k, transposed ? k : n, gap), c(m, n, gap);
  float* expected = new float[c.count];
  for (long i = 0; i < c.count; i++) {
    const int batch = i / c.stride, row = i % c.stride / c.ld, column = i % c.stride % c.ld;
    expected[i] = -float(c.items[i]);
    for (int j = 0; row < m && column < n && j < k; j++) {
      expected[i] += 2 * (transposed ? a.at(batch, j, row) * b.at(batch, column, j)
                                     : a.at(batch, row, j) * b.at(batch, j, column));
    }
  }

  const Transpose flag = transposed ? Transpose::yes : Transpose::no;
  bool same =
      crosswave::gemm_batched(flag, flag, m, n, k, 2, a.items, a.ld, a.stride, b.items, b.ld,
                              b.stride, -1, c.items, c.ld, c.stride, kBatches) == cudaSuccess;
  same &= cudaDeviceSynchronize() == cudaSuccess;
  for (long i = 0; i < c.count; i++) {
    same &= std::isnan(expected[i]) ? __hisnan(c.items[i]) : float(c.items[i]) == expected[i];
  }
  if (!same) printf("FAIL transposed %d, %d x %d x %d, gap %d\n", transposed, m, n, k, gap);
  delete[] expected;
  return same;
}

int main() {
  bool passed = true;
  for (int side : {1, 2, 7, 130}) {
    for (int k : {1, 32, 33, 34, 64, 99}) {
      for (int gap : {0, 3})
        passed &= agrees(false, 5, side, k, gap) & agrees(true, side, 5, k, gap);
    }
  }
  half* none = nullptr;
  const auto status = [&](int m, long lda) {
    return crosswave::gemm(Transpose::no, Transpose::no, m, 4, 4, 1, none, lda, none, 4, 0, none,
                           4);
  };
  passed &= status(0, 4) == cudaSuccess && status(4, 3) == cudaErrorInvalidValue &&
            status(-1, 4) == cudaErrorInvalidValue && status(4, 4) == cudaErrorInvalidValue;
  puts(passed ? "PASS" : "FAIL");
  return !passed;
}
