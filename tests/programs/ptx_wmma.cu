// PTX's wmma, against the product on the host. wmma.cu has the fragments' every shape and type.
#include "matrices.h"

#define R2(x) "{" #x "0, " #x "1}"
#define R4(x) "{" #x "0, " #x "1, " #x "2, " #x "3}"
#define R8(x) "{" #x "0, " #x "1, " #x "2, " #x "3, " #x "4, " #x "5, " #x "6, " #x "7}"

// A lies by rows with a gap after each, and the others by columns with none.
#define KERNEL(name, shape, type, sum, out, types, A, B, C, D)                                  \
  __global__ void name(const void* a, const void* b, const void* c, void* d, unsigned stride) { \
    asm volatile(                                                                               \
        "{ .reg .b64 a<8>, b<8>, c<8>, d<8>;"                                                   \
        "wmma.load.a.sync.aligned.row." shape "." type " " A                                    \
        ", [%0], %4;"                                                                           \
        "wmma.load.b.sync.aligned." shape ".col.global." type " " B                             \
        ", [%1];"                                                                               \
        "wmma.load.c.sync.aligned.col." shape "." sum " " C                                     \
        ", [%2];"                                                                               \
        "wmma.mma.sync.aligned.row.col." shape "." types " " D "," A "," B "," C                \
        ";"                                                                                     \
        "wmma.store.d.sync.aligned.col." shape "." out " [%3], " D "; }" ::"l"(a),              \
        "l"(b), "l"(c), "l"(d), "r"(stride)                                                     \
        : "memory");                                                                            \
  }

KERNEL(halves, "m16n16k16", "f16", "f16", "f32", "f32.f16", R8(a), R8(b), R4(c), R8(d))
KERNEL(bfloats, "m8n32k16", "bf16", "f32", "f32", "f32.bf16.bf16.f32", R2(a), R8(b), R8(c), R8(d))
KERNEL(bytes, "m32n8k16", "u8", "s32", "s32", "s32.u8.u8.s32", R4(a), "{b0}", R8(c), R8(d))
KERNEL(floats, "m16n16k8", "tf32", "f32", "f32", "f32.tf32.tf32.f32", R4(a), R4(b), R8(c), R8(d))
KERNEL(doubles, "m8n8k4", "f64", "f64", "f64", "f64.f64.f64.f64", "{a0}", "{b0}", R2(c), R2(d))
KERNEL(bits, "m8n8k128", "b1", "s32", "s32", "and.popc.s32.b1.b1.s32", "{a0}", "{b0}", R2(c), R2(d))

constexpr int kBytes = 4096;

void* stored(Matrix matrix, Format format, int row_step, int column_step) {
  void* memory = managed<char>(kBytes);
  for (int row = 0; row < matrix.rows; row++) {
    for (int column = 0; column < matrix.columns; column++) {
      put(memory, row * row_step + column * column_step, format, matrix.at(row, column));
    }
  }
  return memory;
}

void check_product(decltype(halves) kernel, int m, int n, int k, Format factor, Format in,
                   Format out) {
  const Matrix a = random_matrix(m, k, factor), b = random_matrix(k, n, factor);
  const Matrix c = random_matrix(m, n, in);
  void* d = managed<char>(kBytes);
  kernel<<<1, 32>>>(stored(a, factor, 2 * k, 1), stored(b, factor, 1, k), stored(c, in, 1, m), d,
                    2 * k);
  finish_kernels();
  CHECK(memcmp(d, stored(product(a, b, c), out, 1, m), kBytes) == 0);
}

int main() {
  check_product(halves, 16, 16, 16, f16, f16, f32);
  check_product(bfloats, 8, 32, 16, bf16, f32, f32);
  check_product(bytes, 32, 8, 16, u8, s32, s32);
  check_product(floats, 16, 16, 8, tf32, f32, f32);
  check_product(doubles, 8, 8, 4, f64, f64, f64);
  check_product(bits, 8, 8, 128, b1, s32, s32);
  return verdict();
}
