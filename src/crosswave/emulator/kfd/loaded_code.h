// Finds the code around a kernel's descriptor, where the runtime's loader has put it.
#pragma once

#include "kernel_versions.h"

namespace crosswave::kfd {

struct LoadedKernel {
  const std::string name;
  KernelVersions& versions;
  char* const base;  // The address that its code object was loaded at.
  const int vgprs;
};

// Null if the address is in no buffer.
std::shared_ptr<const LoadedKernel> kernel_at(int device, const char* descriptor);
// As a GPU's instruction cache would be told.
void forget_code(const char* start = nullptr, size_t size = SIZE_MAX);

}  // namespace crosswave::kfd
