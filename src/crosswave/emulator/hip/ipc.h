// Memory and events that other processes can open.
#pragma once

#include "event.h"

namespace crosswave {

// Null when there is no room.
SharedEvent* make_shared_event();

// For device memory of any kind. hipIpcOpenMemHandle opens the handle.
hipError_t export_memory(hipIpcMemHandle_t* handle, const void* pointer);

}  // namespace crosswave
