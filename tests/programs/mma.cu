// PTX's matrix instructions. The host deals out the registers as the PTX ISA's figures do.
#include "matrices.h"

struct Lane {
  union Registers {
    unsigned words[4];
    double wide[2];
  } a, b, c, d;
};

#define DEEP " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, %11, %12, %13};"
#define SHALLOW " {%0, %1, %2, %3}, {%4, %5}, {%8}, {%10, %11, %12, %13};"
#define DEEP_HALVES " {%0, %1}, {%4, %5, %6, %7}, {%8, %9}, {%10, %11};"
#define SHALLOW_HALVES " {%0, %1}, {%4, %5}, {%8}, {%10, %11};"
#define SMALL " {%0, %1}, {%4}, {%8}, {%10, %11};"

#define KERNEL(name, form, operands)                                                            \
  __global__ void name(Lane* lanes) {                                                           \
    Lane& own = lanes[threadIdx.x];                                                             \
    unsigned *a = own.a.words, *b = own.b.words, *c = own.c.words, *d = own.d.words;            \
    asm volatile("mma.sync.aligned." form operands                                              \
                 : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])                               \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]), "r"(c[0]), \
                   "r"(c[1]), "r"(c[2]), "r"(c[3]));                                            \
  }

KERNEL(half_16, "m16n8k16.row.col.f32.f16.f16.f32", DEEP)
KERNEL(half_8, "m16n8k8.row.col.f32.f16.f16.f32", SHALLOW)
KERNEL(only_half_16, "m16n8k16.row.col.f16.f16.f16.f16", DEEP_HALVES)
KERNEL(only_half_8, "m16n8k8.row.col.f16.f16.f16.f16", SHALLOW_HALVES)
KERNEL(bfloat_16, "m16n8k16.row.col.f32.bf16.bf16.f32", DEEP)
KERNEL(tf32_8, "m16n8k8.row.col.f32.tf32.tf32.f32", DEEP)
KERNEL(tf32_4, "m16n8k4.row.col.f32.tf32.tf32.f32", SHALLOW)
KERNEL(bytes_32, "m16n8k32.row.col.s32.u8.s8.s32", DEEP)
KERNEL(bytes_16, "m16n8k16.row.col.satfinite.s32.s8.u8.s32", SHALLOW)
KERNEL(small_bytes, "m8n8k16.row.col.s32.s8.s8.s32", SMALL)
KERNEL(nibbles, "m16n8k64.row.col.s32.s4.u4.s32", DEEP)
KERNEL(bits_and, "m16n8k128.row.col.s32.b1.b1.s32.and.popc", SHALLOW)
KERNEL(bits_xor, "m8n8k128.row.col.s32.b1.b1.s32.xor.popc", SMALL)

__global__ void doubles(Lane* lanes) {
  Lane& own = lanes[threadIdx.x];
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%4, %5};"
      : "=d"(own.d.wide[0]), "=d"(own.d.wide[1])
      : "d"(own.a.wide[0]), "d"(own.b.wide[0]), "d"(own.c.wide[0]), "d"(own.c.wide[1]));
}

void check_product(const char* name, void (*kernel)(Lane*), int m, int k, Format of_a, Format of_b,
                   Format of_sums, bool by_xor = false) {
  Lane* lanes = managed<Lane>(32 * warps);
  std::vector<Lane::Registers> expected(32 * warps);
  const int run = of_a.bits < 32 ? 32 / of_a.bits : 1;
  for (int first = 0; first < 32 * warps; first += 32) {
    Matrix a = random_matrix(m, k, of_a), b = random_matrix(k, 8, of_b);
    Matrix c = random_matrix(m, 8, of_sums), d = product(a, b, c, by_xor);
    for (int lane = 0; lane < 32; lane++) {
      Lane& own = lanes[first + lane];
      const int group = lane >> 2, thread = lane % 4;
      for (int i = 0; i < m * k / 32; i++) {
        const int column = thread * run + i % run + (i >= 2 * run ? k / 2 : 0);
        put(&own.a, i, of_a, a.at(group + i / run % 2 * 8, column));
      }
      for (int i = 0; i < k / 4; i++) {
        put(&own.b, i, of_b, b.at(thread * run + i % run + (i >= run ? k / 2 : 0), group));
      }
      for (int i = 0; i < m / 4; i++) {
        const int row = group + (i >= 2 ? 8 : 0), column = thread * 2 + (i & 1);
        put(&own.c, i, of_sums, c.at(row, column));
        put(&expected[first + lane], i, of_sums, d.at(row, column));
      }
    }
  }
  kernel<<<1, 32 * warps>>>(lanes);
  finish_kernels();
  for (int n = 0; n < 32 * warps; n++) {
    check(!memcmp(&lanes[n].d, &expected[n], sizeof expected[n]), __FILE__, __LINE__, name);
  }
}

#define CHECK_PRODUCT(kernel, ...) check_product(#kernel, kernel, __VA_ARGS__)

// The usual chain, on a 16 x 16 a and b that lie by rows. The last row of b is left out of the
// copy.
__global__ void copy_load_multiply(const half* operands, float* out, unsigned* transposed) {
  __shared__ __align__(16) half staged[warps][2][16][16];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  unsigned addresses[2], a[4], b[4];
  for (int i = 0; i < 2; i++) {
    const half* source = operands + (warp * 2 + i) * 256 + lane % 16 * 16 + lane / 16 * 8;
    addresses[i] = __cvta_generic_to_shared(&staged[warp][i][lane % 16][lane / 16 * 8]);
    asm volatile(
        "{ .reg .pred p; setp.ne.b32 p, %2, 0; cp.async.cg.shared.global.L2::128B [%0], [%1], 16, "
        "p; }" ::"r"(addresses[i]),
        "l"(source), "r"(int(i == 1 && lane % 16 == 15)));
  }
  asm volatile("cp.async.commit_group; cp.async.wait_group 0;" ::: "memory");
  __syncwarp();
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3])
               : "r"(addresses[0]));
  asm volatile("ldmatrix.sync.aligned.x2.trans.m8n8.shared.b16 {%0, %1}, [%2];"
               : "=r"(b[0]), "=r"(b[1])
               : "r"(addresses[1]));
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.b16 {%0, %1}, [%2 + 16];"
               : "=r"(b[2]), "=r"(b[3])
               : "l"(staged[warp][1][lane % 16]));
  for (int part = 0; part < 2; part++) {
    float* d = out + warp * 256 + lane / 4 * 16 + part * 8 + lane % 4 * 2;
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
        "{%8, %9}, {0f00000000, 0f00000000, 0f00000000, 0f00000000};"
        : "=f"(d[0]), "=f"(d[1]), "=f"(d[128]), "=f"(d[129])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[2 * part]), "r"(b[2 * part + 1]));
  }
  asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(transposed[threadIdx.x]) : "r"(a[0]));
}

void check_chain() {
  half *operands = managed<half>(warps * 512), *transposed = managed<half>(warps * 64);
  float* out = managed<float>(warps * 256);
  const Matrix all = random_matrix(warps * 32, 16, f16);
  std::copy(all.cells.begin(), all.cells.end(), operands);
  copy_load_multiply<<<1, 32 * warps>>>(operands, out, (unsigned*)transposed);
  finish_kernels();
  for (int warp = 0; warp < warps; warp++) {
    const double *a = &all.cells[warp * 512], *b = a + 256;
    for (int n = 0; n < 256; n++) {
      double sum = 0;
      for (int k = 0; k < 15; k++) sum += a[n / 16 * 16 + k] * b[k * 16 + n % 16];
      CHECK(out[warp * 256 + n] == sum);
    }
    for (int n = 0; n < 64; n++) CHECK(float(transposed[warp * 64 + n]) == a[n % 8 * 16 + n / 8]);
  }
}

int main() {
  CHECK_PRODUCT(half_16, 16, 16, f16, f16, f32);
  CHECK_PRODUCT(half_8, 16, 8, f16, f16, f32);
  CHECK_PRODUCT(only_half_16, 16, 16, f16, f16, f16);
  CHECK_PRODUCT(only_half_8, 16, 8, f16, f16, f16);
  CHECK_PRODUCT(bfloat_16, 16, 16, bf16, bf16, f32);
  CHECK_PRODUCT(tf32_8, 16, 8, tf32, tf32, f32);
  CHECK_PRODUCT(tf32_4, 16, 4, tf32, tf32, f32);
  CHECK_PRODUCT(bytes_32, 16, 32, u8, s8, s32);
  CHECK_PRODUCT(bytes_16, 16, 16, s8, u8, s32);
  CHECK_PRODUCT(small_bytes, 8, 16, s8, s8, s32);
  CHECK_PRODUCT(nibbles, 16, 64, s4, u4, s32);
  CHECK_PRODUCT(bits_and, 16, 128, b1, b1, s32);
  CHECK_PRODUCT(bits_xor, 8, 128, b1, b1, s32, true);
  CHECK_PRODUCT(doubles, 8, 4, f64, f64, f64);
  check_chain();
  return verdict();
}
