// Checks launches against the GPU's limits, and hands them to streams.
#pragma once

#include "operation.h"
#include "stream.h"

namespace crosswave {

hipError_t make_launch(Launch* launch, const void* host_function, dim3 grid, dim3 block,
                       void** arguments, size_t shared_bytes);
// For a launch that has its kernel and its sizes.
hipError_t add_arguments(Launch* launch, void** arguments);
hipError_t make_cooperative(Launch* launch);
hipError_t enqueue_launch(Stream& stream, const Launch& launch);

}  // namespace crosswave
