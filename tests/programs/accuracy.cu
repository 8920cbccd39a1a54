// Maths functions against the host's long double ones, within the errors that CUDA documents.
#include <cfloat>
#include <cmath>
#include <limits>
#include <random>

#include "check.h"

// Each row: the function, its operands, and its greatest error in ulps as float and as double.
// The bounds are those of CUDA's programming guide, but that AMD's double expm1 needs 2 and not 1.
#define FUNCTIONS(X)     \
  X(exp, (x), 2, 1)      \
  X(exp2, (x), 2, 1)     \
  X(exp10, (x), 2, 1)    \
  X(expm1, (x), 1, 2)    \
  X(log, (x), 1, 1)      \
  X(log2, (x), 1, 1)     \
  X(log10, (x), 2, 1)    \
  X(log1p, (x), 1, 1)    \
  X(sin, (x), 2, 2)      \
  X(cos, (x), 2, 2)      \
  X(tan, (x), 4, 2)      \
  X(asin, (x), 2, 2)     \
  X(atan, (x), 2, 2)     \
  X(tanh, (x), 2, 1)     \
  X(sqrt, (x), 0, 0)     \
  X(cbrt, (x), 1, 1)     \
  X(erf, (x), 2, 2)      \
  X(round, (x), 0, 0)    \
  X(rint, (x), 0, 0)     \
  X(logb, (x), 0, 0)     \
  X(pow, (x, y), 4, 2)   \
  X(atan2, (x, y), 3, 2) \
  X(hypot, (x, y), 3, 2) \
  X(fmod, (x, y), 0, 0)  \
  X(fmin, (x, y), 0, 0)

constexpr int kCount = 4096;

template <class T>
__global__ void evaluate(const T* xs, const T* ys, T* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const T x = xs[i], y = ys[i];
#define EVALUATE(name, operands, ...) \
  out[i] = name operands;             \
  out += kCount;
  FUNCTIONS(EVALUATE)
}

template <class T>
void expect(const char* name, T x, T y, T got, long double exact, double bound) {
  using Limits = std::numeric_limits<T>;
  if (got == T(exact) || (std::isnan(got) && std::isnan(exact))) return;
  const int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1);
  const long double error =
      std::fabs(got - exact) / std::ldexp(1.0L, exponent - Limits::digits + 1);
  if (error <= bound + 0.5 || failures++ > 20) return;
  printf("FAIL %s(%a, %a) is %a, off by %Lg ulps\n", name, double(x), double(y), double(got),
         error);
}

template <class T>
void test_functions() {
  using Limits = std::numeric_limits<T>;
  const T special[] = {0,
                       -T(0),
                       1,
                       -1,
                       Limits::infinity(),
                       -Limits::infinity(),
                       Limits::quiet_NaN(),
                       Limits::min(),
                       Limits::denorm_min(),
                       Limits::max(),
                       0.5,
                       2.5};
  T *xs = managed<T>(kCount), *ys = managed<T>(kCount), *out = managed<T>(32 * kCount);
  std::mt19937 random(1);
  const auto between = [&](T low, T high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  for (int i = 0; i < kCount; i++) {
    const T widest = Limits::max_exponent, reach[] = {1, 4, 11, widest};
    xs[i] = i < 144 ? special[i % 12] : between(-1, 1) * std::exp2(between(-1, 1) * reach[i % 4]);
    ys[i] = i < 144 ? special[i / 12] : between(-20, 20);
  }
  evaluate<<<kCount / 256, 256>>>(xs, ys, out);
  finish_kernels();
#define EXPECT(name, operands, as_float, as_double)                                               \
  for (int i = 0; i < kCount; i++) {                                                              \
    [[maybe_unused]] const long double x = xs[i], y = ys[i];                                      \
    expect(#name, xs[i], ys[i], *out++, name##l operands, sizeof(T) == 4 ? as_float : as_double); \
  }
  FUNCTIONS(EXPECT)
}

__global__ void evaluate_fast(float* out) {
  const float x = (int(threadIdx.x) - 128) * float(M_PI / 128);
  out[threadIdx.x] = __sinf(x);
  out[threadIdx.x + 256] = __cosf(x);
  out[threadIdx.x + 512] = __expf(x);
  out[threadIdx.x + 768] = __logf(x + 4);
  out[threadIdx.x + 1024] = rsqrtf(x + 4);
}

void test_fast_forms() {
  float* out = managed<float>(5 * 256);
  evaluate_fast<<<1, 256>>>(out);
  finish_kernels();
  for (int t = 0; t < 256; t++) {
    const float x = (t - 128) * float(M_PI / 128);
    CHECK(std::fabs(out[t] - std::sin(double(x))) < 4e-7);
    CHECK(std::fabs(out[t + 256] - std::cos(double(x))) < 4e-7);
    CHECK(std::fabs(out[t + 512] / std::exp(double(x)) - 1) < 6e-7);
    CHECK(std::fabs(out[t + 768] - std::log(x + 4.0)) < 4e-7);
    CHECK(std::fabs(out[t + 1024] * std::sqrt(x + 4.0) - 1) < 3e-7);
  }
}

__global__ void convert(const float* in, int* out) {
  out[threadIdx.x] = int(in[threadIdx.x]);
  out[threadIdx.x + 4] = unsigned(in[threadIdx.x]);
}

// Both vendors' GPUs saturate, where x86 gives INT_MIN.
void test_conversions_saturate() {
  float* in = managed<float>(4);
  int* out = managed<int>(8);
  in[0] = 1e20f, in[1] = -1e20f, in[2] = NAN, in[3] = -2.7f;
  convert<<<1, 4>>>(in, out);
  finish_kernels();
  const int expected[] = {INT_MAX, INT_MIN, 0, -2, -1, 0, 0, 0};
  for (int i = 0; i < 8; i++) CHECK(out[i] == expected[i]);
}

int main() {
  test_functions<float>();
  test_functions<double>();
  test_fast_forms();
  test_conversions_saturate();
  return verdict();
}
