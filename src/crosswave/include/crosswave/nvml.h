/* NVML's common queries. What never changes comes from HIP, and the rest from amdgpu's sensors. */
#ifndef CROSSWAVE_NVML_H
#define CROSSWAVE_NVML_H

#include "nvml/board.h"
#include "nvml/processes.h"

#undef CW_NVML_QUERY

#endif
