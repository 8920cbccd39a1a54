/* Wraps CCCL's detection of the compiler. See crt/cccl.h. */
#ifndef CW_CCCL_PROBE
/* Under clang, CCCL reads the toolkit's version from this macro of cuda.h. */
#if defined(__CUDA__) && !defined(CUDA_VERSION)
#include "../../../crt/release.h"
#define CUDA_VERSION CW_CUDA_VERSION
#endif

#pragma push_macro("__NVCC__")
#undef __NVCC__
#include_next <cuda/std/__cccl/compiler.h>
#pragma pop_macro("__NVCC__")
#endif
