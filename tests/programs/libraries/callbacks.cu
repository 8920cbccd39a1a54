// cuFFT's callbacks, against a plain sum on the host.
#include <cufftXt.h>

#include <cmath>
#include <complex>

#include "../check.h"

constexpr int kRows = 3, kLength = 6, kHalf = kLength / 2 + 1;

// The input is bytes, of which the transform would make nothing without this.
__device__ float widen(void* data, size_t at, void* scale, void*) {
  return ((signed char*)data)[at] * *(float*)scale;
}

__device__ cufftComplex doubled(void* data, size_t at, void*, void*) {
  const cufftComplex value = ((cufftComplex*)data)[at];
  return {2 * value.x, 2 * value.y};
}

__device__ void normalise(void* data, size_t at, float value, void*, void*) {
  ((float*)data)[at] = value / (kRows * kLength);
}

__device__ cufftCallbackLoadR widen_address = widen;
__device__ cufftCallbackLoadC doubled_address = doubled;
__device__ cufftCallbackStoreR normalise_address = normalise;

template <class Function>
cufftResult set(cufftHandle plan, Function& symbol, cufftXtCallbackType type, void* info) {
  void* address;
  OK(cudaMemcpyFromSymbol(&address, symbol, sizeof address));
  return cufftXtSetCallback(plan, &address, type, &info);
}

int main() {
  auto* bytes = managed<signed char>(kRows * kLength);
  auto* spectrum = managed<cufftComplex>(kRows * kHalf);
  float* scale = managed<float>(1);
  *scale = 0.5f;
  for (int at = 0; at < kRows * kLength; at++) bytes[at] = at * at % 11 - 5;

  cufftHandle forward, back;
  CHECK(!cufftPlan2d(&forward, kRows, kLength, CUFFT_R2C));
  CHECK(set(forward, doubled_address, CUFFT_CB_LD_COMPLEX, nullptr) == CUFFT_INVALID_VALUE);
  CHECK(!set(forward, widen_address, CUFFT_CB_LD_REAL, scale));
  CHECK(!cufftExecR2C(forward, (float*)bytes, spectrum));
  finish_kernels();
  for (int out = 0; out < kRows * kHalf; out++) {
    std::complex<double> sum;
    for (int in = 0; in < kRows * kLength; in++) {
      const double turns = double(out / kHalf * (in / kLength)) / kRows +
                           double(out % kHalf * (in % kLength)) / kLength;
      sum += 0.5 * bytes[in] * std::polar(1.0, -2 * M_PI * turns);
    }
    CHECK(std::abs(sum - std::complex<double>(spectrum[out].x, spectrum[out].y)) < 1e-4);
  }

  // In place, so the offsets of the real rows skip their padding.
  CHECK(!cufftPlan2d(&back, kRows, kLength, CUFFT_C2R));
  CHECK(!set(back, doubled_address, CUFFT_CB_LD_COMPLEX, nullptr));
  CHECK(!set(back, normalise_address, CUFFT_CB_ST_REAL, nullptr));
  CHECK(!cufftExecC2R(back, spectrum, (float*)spectrum));
  finish_kernels();
  for (int at = 0; at < kRows * kLength; at++) {
    CHECK(std::abs(((float*)spectrum)[at / kLength * 2 * kHalf + at % kLength] - bytes[at]) < 1e-4);
  }

  float* ones = managed<float>(kRows * kLength);
  for (int at = 0; at < kRows * kLength; at++) ones[at] = 1;
  CHECK(!cufftXtClearCallback(forward, CUFFT_CB_LD_REAL));
  CHECK(!cufftExecR2C(forward, ones, spectrum));
  finish_kernels();
  CHECK(spectrum[0].x == kRows * kLength);
  CHECK(!cufftDestroy(forward) && !cufftDestroy(back));
  return verdict();
}
