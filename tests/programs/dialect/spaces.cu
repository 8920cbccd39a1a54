// Execution spaces and lambdas as nvcc takes them. nvcc 12.9 compiles this file.
#include <type_traits>

#include "../check.h"

// --expt-relaxed-constexpr, and members whose spaces nvcc ignores.
__host__ constexpr int of_host(int x) { return x + 1; }
__device__ constexpr int of_device(int x) { return x + 2; }
struct Defaulted {
  __device__ Defaulted() = default;
  __device__ static constexpr int three() { return 3; }
  int value = 4;
};

struct Lane {
  __device__ int declared_there();
  int defined_there();
  __host__ __device__ int operator[](int i);
};
int Lane::declared_there() { return __popc(7); }
__device__ int Lane::defined_there() { return __popc(3); }
int Lane::operator[](int i) { return i; }

template <class T>
__host__ __device__ int bits(T) {
  return 0;
}
template <>
__device__ int bits<unsigned>(unsigned x) {
  return x / 3 - 1;
}
template <>
int bits<char>(char) {
  return 8;
}
template <class T>
__device__ int width(T) {
  return __clz(0);
}
template int width<int>(int);

// The host's side of these is compiled, and never called.
#pragma nv_exec_check_disable
template <class F>
__host__ __device__ int apply_if(bool is_wanted, F f) {
  return is_wanted ? f(7) : -1;
}
struct Counter {
  __device__ int operator()(int x) const;
};
__device__ int Counter::operator()(int x) const {
  int count = 0;
#pragma unroll
  for (int i = 0; i < 2; i++) count += __popc(x);
  return count;
}
struct Leading {
  __device__ auto operator()(int x) const -> int { return __clz(x); }
};
__device__ short halve(int x) { return __float2int_rn(x / 2.0f); }
__device__ float2 pair(float x) { return {x, __expf(0)}; }
inline __host__ __device__ int own_index() { return threadIdx.x; }

// Nothing emits these.
int nowhere();
inline __device__ int unused() { return nowhere(); }

__global__ void probe(int* out) {
  *out++ = of_host(threadIdx.x);
  *out++ = Lane().declared_there() * 100 + Lane().defined_there() * 10 + Lane()[1];
  *out++ = bits(15u) * 100 + bits('a') * 10 + bits(1.0);
  *out++ = apply_if(true, Counter()) * 100 + apply_if(true, Leading());
  *out++ = halve(18) + width(0) + own_index() + pair(1).y;
}

#define LAMBDA [=] __device__
#define IS_FOR_DEVICE(f) __nv_is_extended_device_lambda_closure_type(decltype(f))
#define IS_FOR_BOTH(f) __nv_is_extended_host_device_lambda_closure_type(decltype(f))

template <class F>
__global__ void store(int* out, F f) {
  *out = f(7);
}

template <class F>
int on_device(F f) {
  int* out = managed<int>(1);
  store<<<1, 1>>>(out, f);
  finish_kernels();
  return *out;
}

struct Scale {
  int factor;
  int run() {
    return on_device([*this] __device__(int x) { return factor * x; });
  }
};

void check_lambdas(int one) {
  auto device = [=] __device__(int x) { return x + one; };
  auto both = [=] __host__ __device__(int x) mutable { return x - one; };
  static_assert(IS_FOR_DEVICE(device) && !IS_FOR_BOTH(device), "");
  static_assert(!IS_FOR_DEVICE(both) && IS_FOR_BOTH(both), "");
  static_assert(!IS_FOR_DEVICE(Counter()) && !IS_FOR_BOTH(Counter()) && !IS_FOR_BOTH(one), "");
  CHECK(on_device(device) == 8 && on_device(both) == 6 && Scale{3}.run() == 21);

  auto typed = [=] __device__(int x) -> long { return __popc(x) + one; };
  static_assert(std::is_same<std::invoke_result_t<decltype(typed), int>, long>::value, "");
  auto through_macro = LAMBDA(int x) { return __popc(x) - one; };
  CHECK(on_device(typed) == 4 && on_device(through_macro) == 2);
  CHECK(apply_if(false, through_macro) == -1);
}

// The two sides count the lambdas of this function differently.
void check_names() {
#ifndef __CUDA_ARCH__
  auto only_here = [](int x) { return x; };
  CHECK(only_here(1) == 1);
#endif
  CHECK(on_device([] __device__(int) { return 1; }) == 1);
  CHECK(on_device([] __device__(int) { return 2; }) == 2);
}

int main(int count, char**) {
  int* out = managed<int>(5);
  probe<<<1, 1>>>(out);
  finish_kernels();
  CHECK(out[0] == 1 && out[1] == 321 && out[2] == 480 && out[3] == 629 && out[4] == 42);
  CHECK(of_device(count) == count + 2 && Defaulted::three() + Defaulted().value == 7);
  CHECK(apply_if(count > 1, Counter()) == -1 && apply_if(false, Leading()) == -1);
  CHECK(sizeof(halve(1)) == 2 && (void*)pair != nullptr && Lane{}[2] == 2 && bits('a') == 8);
  check_lambdas(count);
  check_names();
  return verdict();
}
