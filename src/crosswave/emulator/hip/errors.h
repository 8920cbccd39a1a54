// Errors that calls return, and failures that end the program.
#pragma once

#include <hip/hip_runtime_api.h>

#include <string>
#include <type_traits>

#include "messages.h"

namespace crosswave {

// Where AMD's runtime falls short of CUDA's, so does this one: see docs/amd-runtime.md. HIP 7 is
// known to have mended some of that.
constexpr bool kIsHip6 = HIP_VERSION_MAJOR < 7;

// Returns `error`, and keeps it for hipGetLastError unless it is hipSuccess.
hipError_t fail(hipError_t error);

// Also says why on standard error, once: programs often leave these errors unchecked.
hipError_t refuse(hipError_t error, const std::string& reason);
// The same where it keeps a kernel from running, and so from being checked.
hipError_t refuse_kernel(hipError_t error, const std::string& reason);

// After a kernel fails, calls that use the device return its error until the device is reset.
void set_kernel_error(hipError_t error);
// For a failure that the runtime does not return: a program that never hears of it still fails.
void expect_notice(hipError_t error);
hipError_t kernel_error();
inline hipError_t device_status() { return fail(kernel_error()); }
inline hipError_t not_ready() { return kIsHip6 ? fail(hipErrorNotReady) : hipErrorNotReady; }

[[noreturn]] void unsupported(const char* call);
[[noreturn]] void crash_as_amds(const std::string& cause, const std::string& hint);

// For a call whose one job is to report a value.
template <class T>
hipError_t answer(T* place, std::type_identity_t<T> value) {
  if (!place) return fail(hipErrorInvalidValue);
  *place = value;
  return hipSuccess;
}

}  // namespace crosswave
