// Each argument picks a fault that ends the program.
#include "planted.h"

__global__ void stuck(int* lock, int* nowhere, char choice) {
  __shared__ volatile int ready;
  if (choice == 'l') {
    __shared__ int held;
    held = 0;
    while (atomicCAS(&held, 0, 1) != 0) {  // BUG deadlock lock
    }
    ++*lock;
    atomicExch(&held, 0);
  } else if (choice == 'f') {
    ready = 0;
    while (!ready) {  // BUG deadlock flag
    }
  } else {
    nowhere[threadIdx.x] = 1;  // BUG out-of-bounds null
  }
}

int main(int, char** words) {
  Array<> lock(1);
  stuck<<<1, 32>>>(lock, nullptr, words[1][0]);
}
