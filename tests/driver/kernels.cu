// The module that calls.cpp loads.
#include <cuda.h>

static __constant__ int step = 3;

extern "C" __global__ void add_step(int* values, int count) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) values[index] += step;
}

extern "C" __global__ void count_lanes(int* lanes) { *lanes = __popc(__ballot_sync(~0u, 1)); }

extern "C" __global__ void sample(float* out, CUtexObject texture, float x, float y) {
  *out = tex2D<float>(texture, x, y);
}

extern "C" __global__ void store(cudaSurfaceObject_t surface) {
  surf2Dwrite<unsigned char>(51, surface, 3, 1);
}
