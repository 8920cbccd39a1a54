// Hostcall, by which machine code prints, gets memory for its heap, and calls the host.
#pragma once

#include <cstdint>

namespace crosswave {

using HostFunction = void (*)(uint64_t* results, const uint64_t* arguments);

// The hidden arguments that AMD's device library needs for those.
void* hostcall_buffer(int device);
void* device_heap(int device);

void serve_hostcalls(int device);

}  // namespace crosswave
