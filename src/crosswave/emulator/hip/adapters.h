// What the runtime offers the adapters of the maths libraries, which are libraries of their own.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstddef>
#include <functional>

extern "C" {

// Queues work as a kernel would be, also into a graph that the stream is capturing.
hipError_t crosswave_submit(hipStream_t stream, const std::function<void()>& work);

// The same for work that waits for other streams or processes. `start` gives the work each time
// that it is queued, which for a graph is at each launch.
hipError_t crosswave_submit_waiting(hipStream_t stream,
                                    const std::function<std::function<void()>()>& start);

// Such work stalls while only this process could let it go on. It has no hope once every thread
// of the program waits for a device. crosswave_block counts the caller among those, until `wait`
// ends.
void* crosswave_begin_stall();
bool crosswave_is_hopeless(void* stall);
void crosswave_end_stall(void* stall);
void crosswave_block(const std::function<void()>& wait);

// How many bytes a device may reach from `address` on: none if it is in no allocation. It ends
// the program if that is another device's, and closed to this one.
size_t crosswave_bytes_at(const void* address, const char* routine);

// The kernel that compiler/callers.py made for a device function. Null unless there is just one.
hipFunction_t crosswave_caller_of(const void* function);

// Says it on standard error, once.
void crosswave_warn(const char* message);
[[noreturn]] void crosswave_die(const char* message, const char* hint);
}
