// All that device code has without an include. It must come before the C++ library's headers.
#ifndef CROSSWAVE_CRT_DEVICE_API_H
#define CROSSWAVE_CRT_DEVICE_API_H

#include "device_libc.h"

#include "device_maths.h"

#include "../crosswave/kernel.h"
#include "../crosswave/maths.h"
#include "../crosswave/warp.h"
#include "../surface_indirect_functions.h"
#include "../texture_indirect_functions.h"
#include "atomic_builtins.h"
#include "device_intrinsics.h"
#include "indices.h"

// The products and quotients of _Complex numbers.
#include <__clang_cuda_complex_builtins.h>

#endif
