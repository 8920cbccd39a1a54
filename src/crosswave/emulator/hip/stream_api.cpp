// Creating streams, waiting for them, and calling the host from them.
#include <algorithm>

#include "capture.h"
#include "device.h"
#include "exports.h"
#include "observer.h"
#include "operation.h"
#include "stream.h"
#include "support.h"

using namespace crosswave;

static constexpr int kLeastPriority = 1, kGreatestPriority = -1;

hipError_t hipStreamCreateWithPriority(hipStream_t* stream, unsigned flags, int priority) {
  if (!stream || flags > hipStreamNonBlocking) return fail(hipErrorInvalidValue);
  priority = std::clamp(priority, kGreatestPriority, kLeastPriority);
  auto made = std::make_shared<Stream>(current_device(), flags, priority);
  *stream = reinterpret_cast<hipStream_t>(handles<Stream>().add(made));
  return hipSuccess;
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return hipStreamCreateWithPriority(stream, flags, 0);
}

hipError_t hipStreamCreate(hipStream_t* stream) { return hipStreamCreateWithFlags(stream, 0); }

hipError_t hipStreamDestroy(hipStream_t stream) {
  return fail(handles<Stream>().remove(stream) ? hipSuccess : hipErrorInvalidHandle);
}

hipError_t hipDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least) *least = kLeastPriority;
  if (greatest) *greatest = kGreatestPriority;
  return hipSuccess;
}

hipError_t hipStreamGetFlags(hipStream_t handle, unsigned* flags) {
  expect_not_legacy(handle, "hipStreamGetFlags was given");
  if (!handle && !default_stream_is_per_thread) return fail(hipErrorInvalidValue);
  const auto stream = find_stream(handle);
  return stream ? answer(flags, stream->flags) : fail(hipErrorInvalidHandle);
}

hipError_t hipStreamGetPriority(hipStream_t handle, int* priority) {
  expect_not_legacy(handle, "hipStreamGetPriority was given");
  const auto stream = find_stream(handle);
  return stream ? answer(priority, stream->priority) : fail(hipErrorInvalidHandle);
}

hipError_t hipStreamGetDevice(hipStream_t handle, hipDevice_t* device) {
  expect_not_legacy(handle, "hipStreamGetDevice was given");
  const auto stream = find_stream(handle);
  return stream ? answer(device, stream->device) : fail(hipErrorInvalidHandle);
}

int hipGetStreamDeviceId(hipStream_t handle) {
  const auto stream = find_stream(handle);
  return stream ? stream->device : -1;
}

hipError_t hipStreamQuery(hipStream_t handle) {
  const auto stream = find_stream(handle);
  if (!stream) return fail(hipErrorInvalidHandle);
  if (hipError_t error = check_not_capturing(*stream)) return error;
  if (!std::ranges::all_of(stream->ends(), &Marker::is_reached)) return not_ready();
  if (observer) observer->host_saw(stream->observed());
  return device_status();
}

hipError_t hipStreamSynchronize(hipStream_t handle) {
  const auto stream = find_stream(handle);
  if (!stream) return fail(hipErrorInvalidHandle);
  if (hipError_t error = check_not_capturing(*stream)) return error;
  for (const Marker& marker : stream->ends()) marker.wait();
  if (observer) observer->host_saw(stream->observed());
  return device_status();
}

hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* data) {
  return function ? submit(stream, HostCall{function, data}) : fail(hipErrorInvalidValue);
}

hipError_t hipStreamAddCallback(hipStream_t handle, hipStreamCallback_t callback, void* data,
                                unsigned flags) {
  const auto stream = find_stream(handle);
  if (!stream) return fail(hipErrorInvalidHandle);
  if (!callback || flags) return fail(hipErrorInvalidValue);
  if (hipError_t error = check_not_capturing(*stream)) return error;
  const auto call = [=] {
    if (observer) observer->calls_host();
    callback(handle, kernel_error(), data);
  };
  stream->enqueue(call, Timing::kMayWait);
  return hipSuccess;
}
