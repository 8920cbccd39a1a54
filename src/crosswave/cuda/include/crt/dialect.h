// What nvcc has built in and clang lacks, and what the repairs of porting/dialect write.
#pragma once

#define __cw_host __attribute__((host))
#define __cw_device __attribute__((device))
#define __cw_stubbed __attribute__((host, device))

// The body of a device function that the host names. On the host it is that of a lambda which is
// never called, so that it still gives the type of the result and captures the same variables.
#ifdef __CUDA_ARCH__
#define __cw_begin_body(...)
#define __cw_end_body
#define __cw_begin_any_body
#define __cw_end_any_body
#else
// clang-format off
#define __cw_begin_body(...) auto __body = [&] __device__() __VA_ARGS__ {
#define __cw_end_body }; return ::__cw_stop<decltype(__body())>(__FILE__, __LINE__);
#define __cw_begin_any_body (void)[&] __device__(auto __any) -> decltype(__any) {
#define __cw_end_any_body }; ::__cw_stop<void>(__FILE__, __LINE__);
// clang-format on

template <class Result>
[[noreturn]] Result __cw_stop(const char* file, int line) {
  fprintf(stderr, "%s:%d: the host has called a __device__ function\n", file, line);
  exit(1);
}
#endif

// Arithmetic on void*: `p + n` becomes `p + __cw_bytes() + n`, and `p += n` becomes
// `p += __cw_bytes() = n`. In a template, other types pass through unchanged.
template <class Void>
struct __cw_address {
  __host__ __device__ Void* operator+(ptrdiff_t count) const { return at + count; }
  __host__ __device__ Void* operator-(ptrdiff_t count) const { return at - count; }
  template <class Other>
  __host__ __device__ ptrdiff_t operator-(Other* other) const {
    return at - (char*)other;
  }
  char* at;
};

// The operators are friends, so that no other expression has them for candidates.
struct __cw_bytes {
  template <class Count>
  struct Step {
    template <class T>
    friend __host__ __device__ T& operator+=(T& value, Step step) {
      return value = value + __cw_bytes() + step.count;
    }
    template <class T>
    friend __host__ __device__ T& operator-=(T& value, Step step) {
      return value = value + __cw_bytes() - step.count;
    }
    Count count;
  };
  template <class Count>
  __host__ __device__ Step<Count> operator=(Count count) const {
    return {count};
  }
  template <class T>
  friend __host__ __device__ T operator+(T value, __cw_bytes) {
    return value;
  }
  friend __host__ __device__ __cw_address<void> operator+(void* at, __cw_bytes) {
    return {(char*)at};
  }
  friend __host__ __device__ __cw_address<const void> operator+(const void* at, __cw_bytes) {
    return {(char*)at};
  }
};

// To clang, a __device__ lambda is a lambda like any other, and one that names no space is for both
// sides. So a lambda is told by its type's name, and a __device__ one by a call from the host.
namespace __cw_lambdas {

template <class T>
constexpr bool is_closure() {
  const char* name = __PRETTY_FUNCTION__;
  while (*name != '=') name++;
  const char* last = name + __builtin_strlen(name) - 2;
  return __builtin_strncmp(name, "= (lambda at ", 13) == 0 && *last == ')';
}

struct Refused {};
template <class F>
struct Probe : F {
  using F::operator();
  template <class... Anything>
  Refused operator()(Anything&&...) const volatile;
};

template <class T>
T&& any();
template <class F, class Result, class... Parameters>
auto call(Result (F::*)(Parameters...) const)
    -> decltype(any<Probe<F>&>().operator()(any<Parameters>()...));
template <class F, class Result, class... Parameters>
auto call(Result (F::*)(Parameters...))
    -> decltype(any<Probe<F>&>().operator()(any<Parameters>()...));

template <class F, class Result = decltype(call(&F::operator()))>
constexpr bool is_for_device(int) {
  return __is_same(Result, Refused);
}
template <class F>
constexpr bool is_for_device(...) {
  return false;
}

template <class T, bool = is_closure<T>()>
struct Kind {
  static constexpr bool device = false, both = false;
};
template <class T>
struct Kind<T, true> {
  static constexpr bool device = is_for_device<T>(0), both = !device;
};

}  // namespace __cw_lambdas

#define __nv_is_extended_device_lambda_closure_type(...) \
  (::__cw_lambdas::Kind<__remove_cv(__VA_ARGS__)>::device)
#define __nv_is_extended_host_device_lambda_closure_type(...) \
  (::__cw_lambdas::Kind<__remove_cv(__VA_ARGS__)>::both)
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) \
  __nv_is_extended_device_lambda_closure_type(__VA_ARGS__)
