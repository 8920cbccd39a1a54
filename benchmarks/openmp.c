// What each kernel of kernels.h computes, as the plain loops that one would write for a CPU.
#include <immintrin.h>
#include <math.h>
#include <string.h>

#define PARALLEL _Pragma("omp parallel for schedule(guided)")

typedef struct {
  float x, y, z, w;
} float4;
typedef float* restrict Floats;
typedef const float* restrict InFloats;
typedef unsigned* restrict Words;
typedef const unsigned* restrict InWords;

// `count` is the length of the result, which a kernel learns from its grid.
void copy(Floats out, InFloats in, int n, int count) {
  PARALLEL for (int i = 0; i < count; i++) out[i] = in[i];
}

void saxpy(Floats out, InFloats x, InFloats y, int n, int count) {
  PARALLEL for (int i = 0; i < count; i++) out[i] = 2.5f * x[i] + y[i];
}

void matmul(Floats c, InFloats a, InFloats b, int n, int count) {
  PARALLEL for (int top = 0; top < n; top += 32) {
    memset(c + top * n, 0, 32 * n * sizeof *c);
    for (int start = 0; start < n; start += 32) {
      for (int row = top; row < top + 32; row++) {
        for (int k = start; k < start + 32; k++) {
          for (int j = 0; j < n; j++) c[row * n + j] += a[row * n + k] * b[k * n + j];
        }
      }
    }
  }
}

void sgemm(Floats c, InFloats a, InFloats b, int n, int count) { matmul(c, a, b, n, count); }

void mandelbrot(Floats out, int n, int count) {
#pragma omp parallel for schedule(dynamic)
  for (int row = 0; row < n; row++) {
    for (int column = 0; column < n; column++) {
      const float cx = column * (3.0f / n) - 2.0f, cy = row * (3.0f / n) - 1.5f;
      float x = 0, y = 0;
      int steps = 0;
      for (; steps < 256 && x * x + y * y <= 4.0f; steps++) {
        const float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
      }
      out[row * n + column] = steps;
    }
  }
}

void reduction(Floats out, InFloats in, int n, int count) {
  PARALLEL for (int block = 0; block < count; block++) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < 256; i++) sum += in[block * 256 + i];
    out[block] = sum;
  }
}

void stencil(Floats out, InFloats in, int n, int count) {
  PARALLEL for (int y = 1; y < n - 1; y++) {
    for (int i = y * n + 1; i < y * n + n - 1; i++) {
      out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
    }
  }
}

void nbody(float4* restrict pull, const float4* restrict bodies, int n, int count) {
  PARALLEL for (int i = 0; i < n; i++) {
    float x = 0, y = 0, z = 0;
#pragma omp simd reduction(+ : x, y, z)
    for (int k = 0; k < n; k++) {
      const float dx = bodies[k].x - bodies[i].x, dy = bodies[k].y - bodies[i].y;
      const float dz = bodies[k].z - bodies[i].z;
      const float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
      const float strength = bodies[k].w * inverse * inverse * inverse;
      x += dx * strength, y += dy * strength, z += dz * strength;
    }
    pull[i] = (float4){x, y, z, 0};
  }
}

void transcendental(Floats out, InFloats in, int n, int count) {
  PARALLEL for (int i = 0; i < n; i++) {
    const float x = in[i];
    out[i] = expf(-x) * sinf(20 * x) + logf(1 + x) * cosf(9 * x) + sqrtf(x);
  }
}

void scan(Words out, InWords in, int n, int count) {
  PARALLEL for (int first = 0; first < count; first += 512) {
    unsigned sum = 0;
    for (int i = first; i < first + 512; i++) out[i] = sum += in[i];
  }
}

// The network is several times as fast here as qsort.
void sort(Words out, InWords in, int n, int count) {
  PARALLEL for (int first = 0; first < count; first += 512) {
    unsigned* keys = memcpy(out + first, in + first, 512 * sizeof *in);
    for (int size = 2; size <= 512; size *= 2) {
      for (int stride = size / 2; stride > 0; stride /= 2) {
        for (int group = 0; group < 512; group += 2 * stride) {
          unsigned* least = keys + group + (group & size ? stride : 0);
          unsigned* most = keys + group + (group & size ? 0 : stride);
          for (int i = 0; i < stride; i++) {
            const unsigned a = least[i], b = most[i];
            least[i] = a < b ? a : b;
            most[i] = a < b ? b : a;
          }
        }
      }
    }
  }
}

void histogram(Words out, InWords in, int n, int count) {
  PARALLEL for (int block = 0; block < count / 256; block++) {
    unsigned* counts = memset(out + block * 256, 0, 256 * sizeof *out);
    for (int i = block * n; i < block * n + n; i++) {
      const unsigned word = in[i];
      for (int shift = 0; shift < 32; shift += 8) counts[word >> shift & 255]++;
    }
  }
}

void transpose(Floats out, InFloats in, int n, int count) {
  PARALLEL for (int top = 0; top < n; top += 32) {
    for (int left = 0; left < n; left += 32) {
      for (int x = left; x < left + 32; x++) {
        for (int y = top; y < top + 32; y++) out[x * n + y] = in[y * n + x];
      }
    }
  }
}

void sparse(Floats out, const int* restrict starts, const int* restrict columns, InFloats values,
            InFloats x, int n, int count) {
  PARALLEL for (int row = 0; row < count; row++) {
    float sum = 0;
    for (int i = starts[row]; i < starts[row + 1]; i++) sum += values[i] * x[columns[i]];
    out[row] = sum;
  }
}

static unsigned mixed(unsigned h) {
  h = (h ^ h >> 16) * 0x85ebca6bu;
  h = (h ^ h >> 13) * 0xc2b2ae35u;
  return h ^ h >> 16;
}

void hashing(Words out, InWords in, int n, int count) {
#pragma omp parallel for simd schedule(guided)
  for (int i = 0; i < count; i++) {
    unsigned h = in[i];
    for (int round = 0; round < 16; round++) h = mixed(h + round);
    out[i] = h;
  }
}

void lookup(Words out, InWords table, InWords keys, int n, int count) {
  PARALLEL for (int i = 0; i < count; i++) {
    unsigned slot = mixed(keys[i]) & (n - 1);
    while (table[slot] != keys[i] && table[slot] != 0) slot = (slot + 1) & (n - 1);
    out[i] = slot;
  }
}

static int clamped(int i, int n) { return i < 0 ? 0 : i < n ? i : n - 1; }

void convolution(Floats out, InFloats in, InFloats weights, int n, int count) {
  PARALLEL for (int y = 0; y < n; y++) {
    for (int x = 0; x < n; x++) {
      float sum = 0;
      for (int j = 0; j < 7; j++) {
        for (int i = 0; i < 7; i++) {
          sum += weights[j * 7 + i] * in[clamped(y + j - 3, n) * n + clamped(x + i - 3, n)];
        }
      }
      out[y * n + x] = sum;
    }
  }
}

static float entry(float4 sphere, float x, float y, float z, float dx, float dy, float dz) {
  const float cx = sphere.x - x, cy = sphere.y - y, cz = sphere.z - z;
  const float along = cx * dx + cy * dy + cz * dz;
  const float depth = along * along - (cx * cx + cy * cy + cz * cz) + sphere.w * sphere.w;
  return depth > 0 ? along - sqrtf(depth) : -1;
}

void rays(Floats out, const float4* restrict spheres, int n, int count) {
#pragma omp parallel for schedule(dynamic, 1024)
  for (int pixel = 0; pixel < count; pixel++) {
    const float u = pixel % n * (1.0f / n) - 0.5f, v = pixel / n * (1.0f / n) - 0.5f;
    const float dz = 1 / sqrtf(u * u + v * v + 1), dx = u * dz, dy = v * dz;
    float nearest = 1e9f, light = 0;
    int hit = -1;
    for (int i = 0; i < 64; i++) {
      const float t = entry(spheres[i], 0, 0, 0, dx, dy, dz);
      if (t > 0 && t < nearest) nearest = t, hit = i;
    }
    if (hit >= 0) {
      const float x = dx * nearest, y = dy * nearest, z = dz * nearest;
      light = fmaxf((y - spheres[hit].y) / spheres[hit].w, 0);
      for (int i = 0; i < 64 && light > 0; i++) {
        if (i != hit && entry(spheres[i], x, y, z, 0, 1, 0) > 0) light = 0;
      }
      light += 0.25f;
    }
    out[pixel] = light;
  }
}

// The machine's limits.
#if defined(__AVX512F__)
#define LANES 16
#define STORE_PAST_CACHE _mm512_stream_ps
#elif defined(__AVX__)
#define LANES 8
#define STORE_PAST_CACHE _mm256_stream_ps
#else
#define LANES 4
#define STORE_PAST_CACHE _mm_stream_ps
#endif
typedef float Vector __attribute__((vector_size(4 * LANES)));

// STREAM's copy and triad with non-temporal stores, on arrays that are aligned to cache lines.
void copy_past_cache(Vector* out, const Vector* in, int n, int count) {
  PARALLEL for (int i = 0; i < count / LANES; i++) STORE_PAST_CACHE((float*)&out[i], in[i]);
}

void saxpy_past_cache(Vector* out, const Vector* x, const Vector* y, int n, int count) {
  PARALLEL for (int i = 0; i < count / LANES; i++) {
    STORE_PAST_CACHE((float*)&out[i], 2.5f * x[i] + y[i]);
  }
}

// Enough chains of multiply-adds to keep every unit busy.
// Returns the operations done. `sums` only keeps them from being optimised away.
double multiply_add(float factor, Floats sums) {
  enum { kChains = 12, kSteps = 1 << 20 };
  double operations = 0;
#pragma omp parallel reduction(+ : operations)
  {
    Vector chains[kChains];
    for (int k = 0; k < kChains; k++) chains[k] = (Vector){factor} + (float)k;
    for (int step = 0; step < kSteps; step++) {
#pragma GCC unroll 12
      for (int k = 0; k < kChains; k++) chains[k] = chains[k] * factor + factor;
    }
    for (int k = 1; k < kChains; k++) chains[0] += chains[k];
#pragma omp critical
    memcpy(sums, chains, sizeof *chains);
    operations += 2.0 * LANES * kChains * kSteps;
  }
  return operations;
}
