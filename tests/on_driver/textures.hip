// HIP's own textures and surfaces, which are image instructions on what AMD's runtime describes.
#include <hip/hip_runtime.h>

#include <algorithm>
#include <cmath>
#include <vector>

static int failures;
#define CHECK(...) ((__VA_ARGS__) || (failures++, printf("FAIL line %d\n", __LINE__)))
#define OK(...) CHECK((__VA_ARGS__) == hipSuccess)

constexpr int kWidth = 37, kHeight = 5, kDepth = 3, kProbes = 64;

// Eighths are exact in a texture's weights, and some probes lie outside.
__host__ __device__ float3 probe(int n) {
  return {n * 0.875f - 8, n % 13 * 0.625f - 1, n % 5 * 0.75f};
}
float texel(int x, int y, int z) { return x * x + 100 * y + 1000 * z; }

template <class Read>
__global__ void read_all(float4* out, Read read) {
  out[threadIdx.x] = read(int(threadIdx.x));
}

template <class Read, class Expected>
void compare(int line, Read read, Expected expected) {
  float4* out;
  OK(hipHostMalloc(&out, kProbes * sizeof *out));
  read_all<<<1, kProbes>>>(out, read);
  OK(hipDeviceSynchronize());
  for (int n = 0; n < kProbes; n++) {
    const float4 a = out[n], b = expected(n);
    if (std::abs(a.x - b.x) + std::abs(a.y - b.y) + std::abs(a.z - b.z) + std::abs(a.w - b.w) <
        1e-3)
      continue;
    failures++, printf("FAIL line %d: probe %d is %g, not %g\n", line, n, a.x, b.x);
    break;
  }
}

hipTextureObject_t texture_of(hipResourceDesc resource, hipTextureDesc sampling = {}) {
  hipTextureObject_t texture = {};
  OK(hipCreateTextureObject(&texture, &resource, &sampling, nullptr));
  return texture;
}

hipResourceDesc array_of(int depth, unsigned flags = 0) {
  std::vector<float> texels;
  for (int n = 0; n < kWidth * kHeight * kDepth; n++) {
    texels.push_back(texel(n % kWidth, n / kWidth % kHeight, n / kWidth / kHeight));
  }
  hipResourceDesc resource = {hipResourceTypeArray};
  const auto format = hipCreateChannelDesc<float>();
  OK(hipMalloc3DArray(&resource.res.array.array, &format, {kWidth, kHeight, size_t(depth)}, flags));
  hipMemcpy3DParms copy = {};
  copy.srcPtr = {texels.data(), kWidth * sizeof(float), kWidth, kHeight};
  copy.dstArray = resource.res.array.array;
  copy.extent = {kWidth, kHeight, size_t(std::max(depth, 1))};
  copy.kind = hipMemcpyHostToDevice;
  OK(hipMemcpy3D(&copy));
  return resource;
}

float clamped(int x, int y, int z) {
  return texel(std::clamp(x, 0, kWidth - 1), std::clamp(y, 0, kHeight - 1),
               std::clamp(z, 0, kDepth - 1));
}

void arrays() {
  hipTextureDesc sampling = {{hipAddressModeClamp, hipAddressModeClamp, hipAddressModeClamp}};
  const auto layers = texture_of(array_of(kDepth, hipArrayLayered), sampling);
  compare(
      __LINE__,
      [=] __device__(int n) {
        return float4{tex2DLayered<float>(layers, probe(n).x, probe(n).y, n % kDepth)};
      },
      [](int n) {
        return float4{clamped(std::floor(probe(n).x), std::floor(probe(n).y), n % kDepth)};
      });

  sampling.filterMode = hipFilterModeLinear;
  const auto volume = texture_of(array_of(kDepth), sampling);
  compare(
      __LINE__,
      [=] __device__(int n) {
        return float4{tex3D<float>(volume, probe(n).x, probe(n).y, probe(n).z)};
      },
      [](int n) {
        const float3 at = probe(n) - 0.5f;
        float sum = 0;
        for (int corner = 0; corner < 8; corner++) {
          const int x = std::floor(at.x) + corner % 2, y = std::floor(at.y) + corner / 2 % 2;
          const int z = std::floor(at.z) + corner / 4;
          sum += clamped(x, y, z) * (1 - std::abs(at.x - x)) * (1 - std::abs(at.y - y)) *
                 (1 - std::abs(at.z - z));
        }
        return float4{sum};
      });

  sampling = {{hipAddressModeWrap, hipAddressModeWrap}};
  sampling.normalizedCoords = 1;
  const hipResourceDesc plane = array_of(0, hipArraySurfaceLoadStore);
  const auto wrapped = texture_of(plane, sampling);
  hipSurfaceObject_t surface;
  OK(hipCreateSurfaceObject(&surface, &plane));
  compare(
      __LINE__,
      [=] __device__(int n) {
        if (n < kWidth) surf2Dwrite(-1.0f * n, surface, n * sizeof(float), 2);
        return float4{};
      },
      [](int) { return float4{}; });
  compare(
      __LINE__,
      [=] __device__(int n) {
        return float4{tex2D<float>(wrapped, (n + 0.5f) / kWidth - 1, (n + 0.5f) / kHeight)};
      },
      [](int n) {
        return float4{n % kHeight == 2 ? -(n % kWidth) : texel(n % kWidth, n % kHeight, 0)};
      });
}

void linear_memory() {
  uchar4* bytes;
  size_t pitch;
  OK(hipMallocPitch(reinterpret_cast<void**>(&bytes), &pitch, kWidth * sizeof *bytes, kHeight));
  std::vector<unsigned char> held(pitch * kHeight);
  for (size_t n = 0; n < held.size(); n++) held[n] = n * 7 + n / 256;
  OK(hipMemcpy(bytes, held.data(), held.size(), hipMemcpyHostToDevice));
  const auto unit = [&](size_t at) {
    return float4(held[at], held[at + 1], held[at + 2], held[at + 3]) / 255.0f;
  };

  hipTextureDesc sampling = {{hipAddressModeBorder, hipAddressModeBorder}};
  sampling.readMode = hipReadModeNormalizedFloat;
  hipResourceDesc resource = {hipResourceTypeLinear};
  resource.res.linear = {bytes, hipCreateChannelDesc<uchar4>(), held.size()};
  const auto line = texture_of(resource, sampling);
  compare(
      __LINE__, [=] __device__(int n) { return tex1Dfetch<float4>(line, 3 * n); },
      [&](int n) { return unit(12 * n); });

  resource = {hipResourceTypePitch2D};
  resource.res.pitch2D = {bytes, hipCreateChannelDesc<uchar4>(), kWidth, kHeight, pitch};
  const auto rows = texture_of(resource, sampling);
  compare(
      __LINE__, [=] __device__(int n) { return tex2D<float4>(rows, n + 0.5f, n % kHeight + 0.5f); },
      [&](int n) { return n < kWidth ? unit(n % kHeight * pitch + 4 * n) : float4{}; });
}

int main() {
  arrays();
  linear_memory();
  if (!failures) puts("PASS");
  return failures != 0;
}
