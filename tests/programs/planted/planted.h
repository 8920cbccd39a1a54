// A comment "BUG code" marks each line that --check must report. It must report no other.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

// Device memory that holds 1, 2, 3 and so on, and is freed at the end of its scope.
template <class T = int>
struct Array {
  explicit Array(size_t count) {
    std::vector<T> values(count);
    for (size_t i = 0; i < count; i++) values[i] = T(i + 1);
    cudaMalloc(&data, count * sizeof(T));
    cudaMemcpy(data, values.data(), count * sizeof(T), cudaMemcpyHostToDevice);
  }
  Array(const Array&) = delete;
  ~Array() { cudaFree(data); }
  operator T*() const { return data; }

  T* data;
};

// Device memory that nothing has written.
template <class T = int>
struct Fresh {
  explicit Fresh(size_t count) { cudaMalloc(&data, count * sizeof(T)); }
  Fresh(const Fresh&) = delete;
  ~Fresh() { cudaFree(data); }
  operator T*() const { return data; }

  T* data;
};
