#include "event.h"

#include <unistd.h>

#include <bit>

#include "capture.h"
#include "event_clock.h"
#include "exports.h"
#include "ipc.h"
#include "observer.h"
#include "operation.h"
#include "support.h"

namespace crosswave {

static void wait_for_process(const SharedEvent* shared, uint64_t recording) {
  while (shared->reached < recording) usleep(50);
}

Event::Recording Event::latest() {
  std::lock_guard lock(mutex_);
  return latest_;
}

void Event::record(Stream& stream) {
  auto time = std::make_shared<std::atomic<int64_t>>();
  const auto reach = [time, shared = shared, recording = shared ? ++shared->recorded : 0] {
    *time = event_nanoseconds();
    if (observer) observer->records(time.get());
    if (shared) shared->reached = recording;
  };
  const Marker marker = stream.enqueue(reach, Timing::kEndsAlone);
  std::lock_guard lock(mutex_);
  latest_ = {marker, time};
}

void Event::hold_back(Stream& stream) {
  const Recording last = latest();
  const auto wait = [time = last.time, shared = shared, n = shared ? shared->recorded.load() : 0] {
    if (shared) wait_for_process(shared, n);
    if (observer) observer->awaits(time.get());
  };
  stream.enqueue(wait, shared ? Timing::kMayWait : Timing::kEndsAlone, last.marker);
}

void Event::wait() {
  const Recording last = latest();
  shared ? wait_for_process(shared, shared->recorded) : last.marker.wait();
  if (observer) observer->host_saw(last.time.get());
}

bool Event::is_reached() {
  const Recording last = latest();
  const bool is_past = shared ? shared->reached >= shared->recorded : last.marker.is_reached();
  if (is_past && observer) observer->host_saw(last.time.get());
  return is_past;
}

}  // namespace crosswave

using namespace crosswave;

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  constexpr unsigned kPlain = hipEventBlockingSync | hipEventDisableTiming | hipEventInterprocess;
  constexpr unsigned kScopes =
      hipEventDisableSystemFence | hipEventReleaseToDevice | hipEventReleaseToSystem;
  if (flags & ~(kPlain | kScopes) || std::popcount(flags & kScopes) > 1) {
    return fail(hipErrorInvalidValue);
  }
  const bool is_shared = flags & hipEventInterprocess;
  if (!event || (is_shared && !(flags & hipEventDisableTiming))) return fail(hipErrorInvalidValue);
  auto made = std::make_shared<Event>(flags);
  if (is_shared && !(made->shared = make_shared_event())) return fail(hipErrorOutOfMemory);
  *event = reinterpret_cast<hipEvent_t>(handles<Event>().add(made));
  return hipSuccess;
}

hipError_t hipEventCreate(hipEvent_t* event) { return hipEventCreateWithFlags(event, 0); }

hipError_t hipEventDestroy(hipEvent_t event) {
  return fail(handles<Event>().remove(event) ? hipSuccess : hipErrorInvalidHandle);
}

hipError_t hipEventRecord(hipEvent_t handle, hipStream_t stream) {
  const auto event = handles<Event>().find(handle);
  if (!event) return fail(hipErrorInvalidHandle);
  event->last_stream = default_stream_is_per_thread ? nullptr : stream;
  return submit(stream, RecordEvent{event});
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t handle, unsigned flags) {
  constexpr unsigned kExternal = 1;  // It means something only in a capture.
  if (flags > kExternal) return fail(hipErrorInvalidValue);
  if (flags && is_capturing(stream)) {
    return refuse(hipErrorNotSupported,
                  "the emulator cannot capture an external wait for an event\n"
                  "  hint: add a node with hipGraphAddEventWaitNode");
  }
  const auto event = handles<Event>().find(handle);
  if (!event) return fail(hipErrorInvalidHandle);
  expect_not_legacy(event->last_stream, "a stream waits for an event that was recorded in");
  return submit(stream, WaitForEvent{event});
}

hipError_t hipEventQuery(hipEvent_t handle) {
  const auto event = handles<Event>().find(handle);
  if (!event) return fail(hipErrorInvalidHandle);
  if (hipError_t error = check_not_captured(*event)) return error;
  return event->is_reached() ? device_status() : not_ready();
}

hipError_t hipEventSynchronize(hipEvent_t handle) {
  const auto event = handles<Event>().find(handle);
  if (!event) return fail(hipErrorInvalidHandle);
  if (hipError_t error = check_not_captured(*event)) return error;
  event->wait();
  return device_status();
}

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  int64_t times[2];
  for (int index : {0, 1}) {
    const auto event = handles<Event>().find(index ? stop : start);
    if (!event || event->flags & hipEventDisableTiming) return fail(hipErrorInvalidHandle);
    const auto [marker, time] = event->latest();
    if (!time) return fail(hipErrorInvalidHandle);
    if (!marker.is_reached()) return not_ready();
    if (observer) observer->host_saw(time.get());
    times[index] = *time;
  }
  return answer(milliseconds, (times[1] - times[0]) / 1e6);
}
