// threadIdx and its kin. Each field is a call, and the whole converts to uint3 and to dim3.
#ifndef CROSSWAVE_CRT_INDICES_H
#define CROSSWAVE_CRT_INDICES_H

#include "../vector_types.h"

// As under nvcc, code for both sides may read them, as long as the host's program never does.
#ifdef __CUDA_ARCH__
#define CW_READER(field, ptx_name)                                      \
  static CW_DEVICE __attribute__((nodebug)) unsigned __read_##field() { \
    return __nvvm_read_ptx_sreg_##ptx_name##_##field();                 \
  }
#else
#define CW_READER(field, ptx_name)                                     \
  static __host__ __device__ unsigned __read_##field() __attribute__(( \
      error("the host reads threadIdx or its kin; keep that under #ifdef __CUDA_ARCH__"), pure));
#endif

#define CW_FIELD(field, ptx_name)                            \
  __declspec(property(get = __read_##field)) unsigned field; \
  CW_READER(field, ptx_name)

#define CW_INDEX(name, ptx_name)                                \
  struct __##name##_t {                                         \
    CW_FIELD(x, ptx_name)                                       \
    CW_FIELD(y, ptx_name)                                       \
    CW_FIELD(z, ptx_name)                                       \
    CW_DEVICE operator dim3() const { return dim3(x, y, z); }   \
    CW_DEVICE operator uint3() const { return uint3{x, y, z}; } \
  };                                                            \
  static constexpr __device__ __##name##_t name __attribute__((unused)) = {};

CW_INDEX(threadIdx, tid)
CW_INDEX(blockIdx, ctaid)
CW_INDEX(blockDim, ntid)
CW_INDEX(gridDim, nctaid)

#undef CW_INDEX
#undef CW_FIELD
#undef CW_READER

#endif
