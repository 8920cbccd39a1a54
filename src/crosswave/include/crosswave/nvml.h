/* NVML's common queries. What never changes comes from HIP, and the rest from amdgpu's sensors. */
#ifndef CROSSWAVE_NVML_H
#define CROSSWAVE_NVML_H

#include "nvml/devices.h"
#include "nvml/sensors.h"

#endif
