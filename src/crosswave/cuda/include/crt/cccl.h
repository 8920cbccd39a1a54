/* Makes CCCL take its paths for clang, although __NVCC__ is defined for programs' sake. */
#ifndef CW_CRT_CCCL_H
#define CW_CRT_CCCL_H

#include "release.h"

#if defined(__CUDA__) && defined(__clang__)
/* Its launches in device code are out of reach of porting/dialect/launches.py. */
#ifndef CUB_DISABLE_CDP
#define CUB_DISABLE_CDP
#endif

/* A project's own copy of CCCL hides our wrapper of this header, so it is read here and now. */
#if __has_include(<cuda/std/__cccl/compiler.h>)
#define CW_CCCL_PROBE
#pragma push_macro("__NVCC__")
#undef __NVCC__
#pragma push_macro("CUDA_VERSION")
#undef CUDA_VERSION
#define CUDA_VERSION CW_CUDA_VERSION
#include <cuda/std/__cccl/compiler.h>
#pragma pop_macro("CUDA_VERSION")
#pragma pop_macro("__NVCC__")
#undef CW_CCCL_PROBE
#if defined(_CCCL_COMPILER) && !defined(CUDA_VERSION)
#define CUDA_VERSION CW_CUDA_VERSION
#endif
#endif
#endif

#endif
