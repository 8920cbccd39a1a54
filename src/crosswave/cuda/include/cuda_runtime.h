/* CUDA's runtime API, and in a CUDA file all that device code has without an include. */
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

#ifndef CW_CUDA_HEADERS
#define CW_CUDA_HEADERS
#endif

#include "channel_descriptor.h"
#include "crt/cccl.h"
#include "cuda_runtime_api.h"
#include "driver_functions.h"
#include "library_types.h"
#include "vector_functions.h"

#ifdef __cplusplus
extern "C++" { /* Programs include this file inside extern "C". */

#ifdef __CUDACC__
/* It declares the device's maths, which clang must see before the C++ library's. */
#include "crt/device_api.h"
#include "crt/device_runtime.h"
#include "crt/launch_syntax.h"
#include "crt/standard_headers.h"
#include "crt/symbol_overloads.h"

#include "crt/dialect.h"
#endif

#include <utility>

#include "crt/kernel_overloads.h"
#include "crt/occupancy_overloads.h"
#include "crt/runtime_overloads.h"
#include "cuda_surface_types.h"
#include "cuda_texture_types.h"

#if __cplusplus >= 201103L && CW_CUDA_VERSION >= 13000
#include "crt/batch_overloads.h"
#include "crt/cuda12_overloads.h"
#elif __cplusplus >= 201103L
#include "crt/cuda13_overloads.h"
#endif
}
#endif

#endif
