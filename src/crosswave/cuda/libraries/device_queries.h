// What device code may ask about its device. See mends/child_launches.h.
#pragma once

#include "crosswave/device_attributes.h"
#include "crosswave/hints.h"
#include "mends/child_launches.h"

namespace cw_mends {

hipError_t read_limits(Queue& header) {
  for (unsigned n = 0; n < cw_launches::kLimits; n++) {
    if (hipError_t error = cwDeviceGetLimit(&header.limits[n], cwLimit(n))) return error;
  }
  return hipSuccess;
}

hipError_t read_attributes(Queue& header) {
  header.runtime_version = CW_CUDA_VERSION;
  header.capability = cw_capability();
  for (unsigned n = 0; n < cw_launches::kAttributes; n++) {
    int* value = &header.attributes[n];
    if (n >= cwDevAttrMax || cwDeviceGetAttribute(value, cwDeviceAttr(n), header.device)) {
      *value = cw_launches::kNoAttribute;
    }
  }
  return hipGetDeviceCount(&header.device_count);
}

}  // namespace cw_mends
