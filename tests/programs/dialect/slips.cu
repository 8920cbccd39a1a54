// What nvcc and gcc at most warn of. nvcc 12.9 compiles this file.
#include <cstdint>
#include <cstring>

#include "../check.h"

#define UNROLL _Pragma("unroll")

template <class T>
struct Unused {
  const int size;
  int count() { return this->nothing; }
  void clear() { size = 0; }
};

struct Plain {
  __device__ static int five() { return 5; }
  int value;
};
template <class T>
__device__ int five() {
  return T::template five();
}

template <class T>
struct Scale {
  template <int n>
  __device__ static int of(int x) {
    return n * x;
  }
  template <int n>
  __device__ int plus(int x) const {
    return n + x;
  }
  template <int n>
  __device__ int operator()(int x) const {
    return x - n;
  }
};
template <class T, int n>
__device__ int before_any_less(Scale<T> s) {
  return Scale<T>::of<n>(1) + s.plus<n>(10);
}
__device__ bool operator<(Plain a, Plain b) { return a.value < b.value; }
template <class T, int n>
__device__ int after_a_less(Scale<T> s) {
  return ::Scale<Scale<T>>::of<n>(100) + decltype(s)::of<n>(1000) + (&s)->plus<n>(10000) +
         s.operator()<n>(20000);
}

__device__ Plain plain() { return {6}; }
__device__ int value_of(__constant__ const Plain* p) { return p->value; }

struct Built {
  __device__ Built() : value(1) {}
  int value;
};

__global__ void in_shared(int* out) {
  extern __shared__ int sized[256];
  extern __shared__ int first;
  __device__ __shared__ int both;
  __shared__ Built many[2], one;
  if (threadIdx.x == 0) sized[0] = 7, both = 8, many[1].value = 9, one.value = 1;
  __syncthreads();
  if (threadIdx.x == 1) *out = first * 1000 + both * 100 + many[1].value * 10 + one.value;
}

template <int n>
__device__ int sum() {
  int total = 0;
#pragma unroll
  int i = 0;
#pragma unroll - 1
  for (; i < n; i++) total += i;
#pragma unroll
#pragma unroll 2
  for (i = 0; i < n; i++) total += i;
#pragma unroll(n > 1)
  for (i = 0; i < n; i++) total += i;
  UNROLL
  if (n) total++;
  return total;
}

__device__ int choose(int which) {
  switch (which) {
    case 0:
      int a = 2;
      int b = 3;
      return a * b;
    case 1:
      int c = 4;
      which += c;
    default:
      return which;
  }
}

template <class T>
__device__ T* after(T* start, int count) {
  return start + count;
}

const float half_of_one = 0.5f;

__global__ void probe(int* out, void* bytes) {
  constexpr float one = 2 * half_of_one;
  auto next = [n = 0]() mutable __attribute__((always_inline)) { return ++n; };
  out[0] = five<Plain>() * 100 + value_of(&plain()) * 10 + one * next();
  out[1] = sum<4>() * 100 + choose(0) * 10 + choose(1);
  out[2] = (out > 0) + 2 * ((char*)bytes == '\0');
  out[3] = (unsigned)(out + 1) - reinterpret_cast<unsigned>(out) + (uint8_t(bytes) == 0);
  out[4] = static_cast<char*>(after(bytes, 5) - 1) - (char*)bytes + 10 * (after(out, 3) - out);
  out[6] = before_any_less<int, 2>({}) + after_a_less<int, 3>({});
}

int main(int count, char**) {
  int* out = managed<int>(7);
  probe<<<1, 1>>>(out, out);
  in_shared<<<1, 2, 4>>>(out + 5);
  finish_kernels();
  CHECK(out[0] == 561 && out[1] == 1965 && out[2] == 1 && out[3] == 5 && out[4] == 34);
  CHECK(out[5] == 7891 && out[6] == 33314);

  constexpr size_t length = std::strlen("four");
  typeof(count) size = count + length;
  float zeros[size][2] = {{0.0f}};
  int some[size] = {
      1,
      abs(-2),
  };
  CHECK(zeros[4][1] == 0 && some[0] == 1 && some[1] == 2 && some[4] == 0 && sizeof some == 20);
  return verdict();
}
