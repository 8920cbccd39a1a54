// The attributes of shared virtual memory, which is how the runtime pins and advises host memory.
//
// Every GPU reaches all of it, so they are only kept. Source: svm_range_get_attr in Linux.
#pragma once

#include <cstddef>

#include "interface.h"

namespace crosswave::kfd {

int range_attributes(RangeAttributes& request);
void forget_range(const void* start, size_t size);

}  // namespace crosswave::kfd
