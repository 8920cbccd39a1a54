/* Declares CUDA's warpSize in place of HIP's. A macro would also rename a program's own functions
 * and members of that name. This must be the first header to read HIP's.
 */
#ifndef CROSSWAVE_WARP_SIZE_H
#define CROSSWAVE_WARP_SIZE_H

#ifdef __HIP__
#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__
#endif

/* As in base.h. */
#pragma push_macro("texture")
#undef texture
#define texture cw_hip_texture
/* The field of the device's properties keeps its name. */
#include <hip/hip_runtime_api.h>
#define warpSize cw_hip_warp_size
#include <hip/hip_runtime.h>
#undef warpSize
#pragma pop_macro("texture")

#include "warp.h"

static constexpr int warpSize = cwWarpSize;

/* Some releases of rocPRIM read the global one, and mean the hardware's. */
namespace rocprim {
static constexpr int warpSize = crosswave::wave_size;
}
#endif

#endif
