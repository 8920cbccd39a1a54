// Checks launches against the GPU's limits, and hands them to streams.
#pragma once

#include "operation.h"
#include "stream.h"

namespace crosswave {

hipError_t make_launch(Launch* launch, const void* host_function, dim3 grid, dim3 block,
                       void** arguments, size_t shared_bytes);
hipError_t enqueue_launch(Stream& stream, const Launch& launch);

}  // namespace crosswave
