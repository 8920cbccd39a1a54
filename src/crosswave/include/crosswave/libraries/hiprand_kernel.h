/* hipRAND's generators for kernels, with plain states as CUDA's are, and with CUDA's vectors. */
#ifndef CROSSWAVE_LIBRARIES_HIPRAND_KERNEL_H
#define CROSSWAVE_LIBRARIES_HIPRAND_KERNEL_H

#include "hiprand.h"

#include "begin_types.h"

/* For some GPUs this header would multiply in assembly, which the emulator cannot run. */
#pragma push_macro("__HIP_DEVICE_COMPILE__")
#undef __HIP_DEVICE_COMPILE__
#include <rocrand/rocrand_common.h>
#pragma pop_macro("__HIP_DEVICE_COMPILE__")

#include <hiprand/hiprand_kernel.h>

#include "end_types.h"

#define CW_DRAW(Result, name, State) \
  CW_DEVICE Result name(State* state) { return name(&state->hip); }
#define CW_DRAW_WITH(Result, name, State, T)                 \
  CW_DEVICE Result name(State* state, T mean, T deviation) { \
    return name(&state->hip, mean, deviation);               \
  }
#define CW_SKIP(name, State) \
  CW_DEVICE void name(unsigned long long count, State* state) { name(count, &state->hip); }

/* hipRAND's states have constructors, which a __shared__ or a __device__ variable must not run. */
#define CW_RANDOM_STATE(State, HipState)                                                          \
  typedef struct State {                                                                          \
    __host__ __device__ State() {}                                                                \
    union {                                                                                       \
      HipState hip;                                                                               \
    };                                                                                            \
  } State##_t;                                                                                    \
  CW_DEVICE void hiprand_init(unsigned long long seed, unsigned long long sequence,               \
                              unsigned long long offset, State* state) {                          \
    hiprand_init(seed, sequence, offset, &state->hip);                                            \
  }                                                                                               \
  CW_DEVICE unsigned hiprand_poisson(State* state, double lambda) {                               \
    return hiprand_poisson(&state->hip, lambda);                                                  \
  }                                                                                               \
  CW_DEVICE unsigned hiprand_discrete(State* state, hiprandDiscreteDistribution_t distribution) { \
    return hiprand_discrete(&state->hip, distribution);                                           \
  }                                                                                               \
  CW_SKIP(skipahead, State)                                                                       \
  CW_SKIP(skipahead_sequence, State)                                                              \
  CW_SKIP(skipahead_subsequence, State)                                                           \
  CW_DRAW(unsigned, hiprand, State)                                                               \
  CW_DRAW(float, hiprand_uniform, State)                                                          \
  CW_DRAW(float, hiprand_normal, State)                                                           \
  CW_DRAW(double, hiprand_uniform_double, State)                                                  \
  CW_DRAW(double, hiprand_normal_double, State)                                                   \
  CW_DRAW_WITH(float, hiprand_log_normal, State, float)                                           \
  CW_DRAW_WITH(double, hiprand_log_normal_double, State, double)

CW_RANDOM_STATE(cwrandState, hiprandStateXORWOW)
CW_RANDOM_STATE(cwrandStateMRG32k3a, hiprandStateMRG32k3a)
CW_RANDOM_STATE(cwrandStatePhilox4_32_10, hiprandStatePhilox4_32_10)

#define CW_RANDOM(Vector, name, ...)                                 \
  template <class State, class... Arguments>                         \
  CW_DEVICE Vector cw_##name(State* state, Arguments... arguments) { \
    const auto v = hip##name(&state->hip, arguments...);             \
    return {__VA_ARGS__};                                            \
  }

CW_RANDOM(cw_uint4, rand4, v.x, v.y, v.z, v.w)
CW_RANDOM(cw_uint4, rand_discrete4, v.x, v.y, v.z, v.w)
CW_RANDOM(cw_uint4, rand_poisson4, v.x, v.y, v.z, v.w)
CW_RANDOM(cw_float2, rand_normal2, v.x, v.y)
CW_RANDOM(cw_float2, rand_log_normal2, v.x, v.y)
CW_RANDOM(cw_float4, rand_uniform4, v.x, v.y, v.z, v.w)
CW_RANDOM(cw_float4, rand_normal4, v.x, v.y, v.z, v.w)
CW_RANDOM(cw_float4, rand_log_normal4, v.x, v.y, v.z, v.w)
CW_RANDOM(cw_double2, rand_uniform2_double, v.x, v.y)
CW_RANDOM(cw_double2, rand_normal2_double, v.x, v.y)
CW_RANDOM(cw_double2, rand_log_normal2_double, v.x, v.y)
CW_RANDOM(cw_double4, rand_uniform4_double, v.x, v.y, v.z, v.w)
CW_RANDOM(cw_double4, rand_normal4_double, v.x, v.y, v.z, v.w)
CW_RANDOM(cw_double4, rand_log_normal4_double, v.x, v.y, v.z, v.w)

#undef CW_DRAW
#undef CW_DRAW_WITH
#undef CW_RANDOM
#undef CW_RANDOM_STATE
#undef CW_SKIP

#endif
