// What main.cu reaches only through the device link, and a module for the driver API.
__global__ void add_elsewhere(int* sum, int amount) { atomicAdd(sum, amount); }

static __global__ void own(int* sum) { atomicAdd(sum, 100); }

__device__ void launch_from_elsewhere(int* sum) { own<<<1, 2>>>(sum); }

extern "C" __global__ void in_module(char step, int* sum) { add_elsewhere<<<1, 3>>>(sum, step); }
