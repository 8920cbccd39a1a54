// Makes HIP Thrust's device system wherever CUDA would be. It must come before Thrust's headers.
#ifndef CROSSWAVE_THRUST_SYSTEM_H
#define CROSSWAVE_THRUST_SYSTEM_H

#include "rocprim.h"

// Thrust defines these again, alike. A host compiler would get CUDA by default.
#define THRUST_DEVICE_SYSTEM_CUDA 1
#define THRUST_DEVICE_SYSTEM_HIP 5
#if !defined(THRUST_DEVICE_SYSTEM) || THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA
#undef THRUST_DEVICE_SYSTEM
#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_HIP
#endif

#endif
