// The module that calls.cpp loads.
#define rows 2
#include <cuda.h>

static_assert(rows == 2, "a macro from before the header neither harms it nor is lost");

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

texture<int, 1> numbers;
surface<void, 2> picture;

extern "C" __global__ void use_references(int* out) {
  *out = tex1Dfetch(numbers, 2) + surf2Dread<unsigned char>(picture, 1, 0);
}
