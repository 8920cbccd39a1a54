// Memory and events that other processes can open.
//
// Both live in anonymous files. A handle names the file as /proc does, by process and descriptor.
#pragma once

#include "event.h"

namespace crosswave {

// Null when there is no room.
SharedEvent* make_shared_event();

// Moves these pages into a file, where they keep their address and contents. Negative on failure.
int move_to_file(char* start, size_t size);

// For device memory of any kind. hipIpcOpenMemHandle opens the handle.
hipError_t export_memory(hipIpcMemHandle_t* handle, const void* pointer);

// A file in memory, or -1.
int make_file(size_t size);

}  // namespace crosswave
