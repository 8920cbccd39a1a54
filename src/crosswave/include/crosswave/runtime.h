/* Everything that cuda_runtime.h gives a program. */
#ifndef CROSSWAVE_RUNTIME_H
#define CROSSWAVE_RUNTIME_H

#include "runtime_api.h"

#ifdef __cplusplus
#include "runtime_overloads.h"
#endif

#ifdef __HIP__
/* nvcc includes these in every CUDA file, and programs rely on it. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "kernel.h"
#include "maths.h"
#include "min_max.h"
#include "ptx.h"
#include "surfaces.h"
#include "texture_fetch.h"
#include "warp.h"
#endif

#endif
