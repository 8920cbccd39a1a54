#include "errors.h"

#include <atomic>
#include <cstdlib>
#include <utility>

#include "observer.h"
#include "support.h"

namespace crosswave {
namespace {

thread_local hipError_t last_error = hipSuccess;
std::atomic<hipError_t> failed_kernel = hipSuccess;
std::atomic<hipError_t> unnoticed_error = hipSuccess;

hipError_t noticed(hipError_t error) {
  hipError_t same = error;
  unnoticed_error.compare_exchange_strong(same, hipSuccess);
  return error;
}

// A program that never asks about a failed kernel must not look as if it had worked.
void check_exit(int status, void*) {
  if (status == 0 && unnoticed_error != hipSuccess) {
    die("a kernel failed, and the program ended without checking for errors");
  }
}

struct ErrorText {
  hipError_t error;
  const char* name;
  const char* meaning;
};

#define ERROR(name, meaning) {name, #name, meaning}
constexpr ErrorText kErrorTexts[] = {
    ERROR(hipSuccess, "no error"),
    ERROR(hipErrorInvalidValue, "invalid argument"),
    ERROR(hipErrorOutOfMemory, "out of memory"),
    ERROR(hipErrorNotInitialized, "initialization error"),
    ERROR(hipErrorInvalidConfiguration, "invalid configuration argument"),
    ERROR(hipErrorInvalidPitchValue, "invalid pitch argument"),
    ERROR(hipErrorInvalidSymbol, "invalid device symbol"),
    ERROR(hipErrorInvalidDevicePointer, "invalid device pointer"),
    ERROR(hipErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"),
    ERROR(hipErrorMissingConfiguration, "__global__ function call is not configured"),
    ERROR(hipErrorInvalidDeviceFunction, "invalid device function"),
    ERROR(hipErrorNoDevice, "no ROCm-capable device is detected"),
    ERROR(hipErrorInvalidDevice, "invalid device ordinal"),
    ERROR(hipErrorInvalidImage, "device kernel image is invalid"),
    ERROR(hipErrorInvalidKernelFile, "invalid kernel file"),
    ERROR(hipErrorFileNotFound, "file not found"),
    ERROR(hipErrorContextIsDestroyed, "context is destroyed"),
    ERROR(hipErrorInvalidContext, "invalid device context"),
    ERROR(hipErrorMapFailed, "mapping of buffer object failed"),
    ERROR(hipErrorNoBinaryForGpu, "no kernel image is available for execution on the device"),
    ERROR(hipErrorUnsupportedLimit, "limit is not supported on this architecture"),
    ERROR(hipErrorOperatingSystem, "OS call failed or operation not supported on this OS"),
    ERROR(hipErrorInvalidHandle, "invalid resource handle"),
    ERROR(hipErrorIllegalState, "the operation cannot be performed in the present state"),
    ERROR(hipErrorNotFound, "named symbol not found"),
    ERROR(hipErrorNotReady, "device not ready"),
    ERROR(hipErrorIllegalAddress, "an illegal memory access was encountered"),
    ERROR(hipErrorLaunchOutOfResources, "too many resources requested for launch"),
    ERROR(hipErrorPeerAccessAlreadyEnabled, "peer access is already enabled"),
    ERROR(hipErrorPeerAccessNotEnabled, "peer access has not been enabled"),
    ERROR(hipErrorAssert, "device-side assert triggered"),
    ERROR(hipErrorHostMemoryAlreadyRegistered,
          "part or all of the requested memory range is already mapped"),
    ERROR(hipErrorHostMemoryNotRegistered,
          "pointer does not correspond to a registered memory region"),
    ERROR(hipErrorLaunchFailure, "unspecified launch failure"),
    ERROR(hipErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"),
    ERROR(hipErrorNotSupported, "operation not supported"),
    ERROR(hipErrorStreamCaptureUnsupported, "operation not permitted when stream is capturing"),
    ERROR(hipErrorStreamCaptureInvalidated,
          "operation failed due to a previous error during capture"),
    ERROR(hipErrorStreamCaptureMerge,
          "operation would result in a merge of separate capture sequences"),
    ERROR(hipErrorStreamCaptureUnmatched, "capture was not ended in the same stream as it began"),
    ERROR(hipErrorStreamCaptureUnjoined, "capturing stream has unjoined work"),
    ERROR(hipErrorStreamCaptureIsolation,
          "dependency created on uncaptured work in another stream"),
    ERROR(hipErrorStreamCaptureImplicit,
          "operation would make the legacy stream depend on a capturing blocking stream"),
    ERROR(hipErrorCapturedEvent,
          "operation not permitted on an event last recorded in a capturing stream"),
    ERROR(hipErrorGraphExecUpdateFailure, "the graph update was not performed"),
    ERROR(hipErrorUnknown, "unknown error"),
};
#undef ERROR

const ErrorText& text_of(hipError_t error) {
  for (const ErrorText& text : kErrorTexts) {
    if (text.error == error) return text;
  }
  return text_of(hipErrorUnknown);
}

}  // namespace

hipError_t fail(hipError_t error) {
  if (error != hipSuccess) last_error = error;
  return error;
}

void begin_call() {
  if (kIsHip6) last_error = hipSuccess;
}

hipError_t refuse(hipError_t error, const std::string& reason) {
  if (is_hosted()) {
    tell(reason);
  } else {
    tell_once(format("%s: %s", text_of(error).name, reason.c_str()));
  }
  return fail(error);
}

hipError_t refuse_kernel(hipError_t error, const std::string& reason) {
  if (observer) observer->gives_up(reason);
  return refuse(error, reason);
}

void set_kernel_error(hipError_t error) {
  failed_kernel.store(error);
  expect_notice(error);
}

void expect_notice(hipError_t error) {
  if (error == hipSuccess || is_hosted()) return;
  unnoticed_error.store(error);
  [[maybe_unused]] static const int registered = on_exit(check_exit, nullptr);
}

hipError_t kernel_error() { return failed_kernel; }

void unsupported(const char* call) {
  die(format("the emulator does not support %s", demangle(call).c_str()),
      "leave this call out, or run the program on a real GPU");
}

void crash_as_amds(const std::string& cause, const std::string& hint) {
  die("AMD's runtime would crash here: " + cause, hint);
}

}  // namespace crosswave

using namespace crosswave;

hipError_t hipPeekAtLastError() {
  return noticed(kernel_error() != hipSuccess ? kernel_error() : last_error);
}

hipError_t hipGetLastError() {
  const hipError_t error = hipPeekAtLastError();
  last_error = hipSuccess;
  return error;
}

hipError_t hipExtGetLastError() { return hipGetLastError(); }
const char* hipGetErrorName(hipError_t error) { return text_of(noticed(error)).name; }
const char* hipGetErrorString(hipError_t error) { return text_of(noticed(error)).meaning; }

hipError_t hipDrvGetErrorName(hipError_t error, const char** name) {
  return answer(name, hipGetErrorName(error));
}

hipError_t hipDrvGetErrorString(hipError_t error, const char** text) {
  return answer(text, hipGetErrorString(error));
}
