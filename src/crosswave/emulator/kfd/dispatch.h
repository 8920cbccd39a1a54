// Checks a kernel's dispatch packet as a GPU does, and runs the kernel.
#pragma once

#include "queue.h"

namespace crosswave::kfd {

void dispatch(Queue& queue, const DispatchPacket& packet);

}  // namespace crosswave::kfd
