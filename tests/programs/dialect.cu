// What nvcc gives a program without being asked, and what it leaves alone.
#include <device_double_functions.h>
#include <nvToolsExt.h>
#include <nvtx3/nvToolsExtCudaRt.h>
#include <sm_60_atomic_functions.h>

#include <nv/target>
#include <nvtx3/nvtx3.hpp>
#include <type_traits>

#include "check.h"

#if !defined(__CUDACC__) || !defined(__NVCC__) || defined(__HIP__) || defined(__HIPCC__)
#error "the compiler must look like nvcc"
#endif

static_assert(CUDART_VERSION == __CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10, "");

template <class Vector>
constexpr bool has_layout(size_t size, size_t alignment) {
  return sizeof(Vector) == size && alignof(Vector) == alignment && std::is_aggregate_v<Vector>;
}

// Source: the table of alignments in the CUDA C++ Programming Guide.
static_assert(has_layout<char2>(2, 2) && has_layout<uchar3>(3, 1) && has_layout<char4>(4, 4));
static_assert(has_layout<short2>(4, 4) && has_layout<short3>(6, 2) && has_layout<ushort4>(8, 8));
static_assert(has_layout<int2>(8, 8) && has_layout<float3>(12, 4) && has_layout<uint4>(16, 16));
static_assert(has_layout<long2>(16, 16) && has_layout<double3>(24, 8));

// clang-format off
#define UNROLLED #pragma unroll
// clang-format on
__device__ int sum_of_four(const int* values) {
  int sum = 0;
  UNROLLED
  for (int i = 0; i < 4; i++) sum += values[i];
  return sum;
}

#define TEXT_NOW(word) #word
#define TEXT(word) TEXT_NOW(word)
#define PASTE_NOW(a, b) a##b
#define PASTE(a, b) PASTE_NOW(a, b)
#define SPLAT(Vector, value) PASTE(make_, Vector)(value, value)
#define CALL(name, ...) cuda##name(__VA_ARGS__)

// HIP's vectors have an operator like this one, which would be chosen instead.
template <class Vector, class = decltype(Vector::y)>
__host__ __device__ Vector operator*(Vector a, Vector b) {
  return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}

struct Layout {
  int warpSize = 7;
  __device__ int lanes() const { return warpSize; }
};

__device__ int twice(int warpSize) { return 2 * warpSize; }
int cudaSafeCall(int code) { return code + 1; }

__host__ __device__ int side() {
  NV_DISPATCH_TARGET(NV_PROVIDES_SM_90, (return 9;), NV_PROVIDES_SM_70,
                     (int a = 3, b = 4; return a + b;), NV_IS_HOST, return 1;)
  return -1;
}

__global__ void probe(int* out, Layout layout) {
  const uint3 index = threadIdx;
  const dim3 place = index;
  if (place.y != 1) return;
  const auto square = SPLAT(int2, 3) * PASTE(make_int, 2)(0, 1);
  out[0] = square.x * 10 + square.y;
  out[1] = layout.lanes() * 100 + twice(4);
  out[2] = side();
  NV_IF_TARGET(NV_IS_DEVICE, (out[3] = __CUDA_ARCH__;))
  NV_IF_ELSE_TARGET(NV_IS_HOST, (out[4] = 1;), (out[4] = 2;))
}

int main() {
  NVTX3_FUNC_RANGE();
  const nvtx3::scoped_range range{"everything", nvtx3::rgb{1, 2, 3}};
  nvtxEventAttributes_t event = {};
  event.version = NVTX_VERSION;
  event.message.ascii = "probe";
  nvtxRangeEnd(nvtxRangeStartEx(&event));
  nvtxNameCudaStreamA(cudaStreamPerThread, "mine");
  CHECK(nvtxRangePush("launch") == nvtxRangePop());

  int* out = managed<int>(5);
  probe<<<1, dim3(1, 2)>>>(out, Layout());
  OK(CALL(DeviceSynchronize));
  cudaDeviceProp properties;
  int version;
  OK(cudaGetDeviceProperties(&properties, 0));
  OK(cudaRuntimeGetVersion(&version));
  CHECK(out[0] == -27 && out[1] == 708 && out[2] == 7 && side() == 1 && out[4] == 2);
  CHECK(out[3] == properties.major * 100 + properties.minor * 10 && version == CUDART_VERSION);
  CHECK(cudaSafeCall(1) == 2 && strcmp(TEXT(warpSize),
                                       "warp"
                                       "Size") == 0);

  // None of these has had its header included.
  CHECK(fabs(sqrt(2.0) - M_SQRT2) < 1e-15 && strlen("ab") == 2 && INT_MAX > 0 && clock() >= 0);
  return verdict();
}
