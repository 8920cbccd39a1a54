#include "event.h"

#include <unistd.h>

#include "capture.h"
#include "ipc.h"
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
    *time = nanoseconds();
    if (shared) shared->reached = recording;
  };
  const Marker marker = stream.enqueue(reach, Timing::kEndsAlone);
  std::lock_guard lock(mutex_);
  latest_ = {marker, time};
}

void Event::hold_back(Stream& stream) {
  if (shared) {
    const auto wait = [shared = shared, n = shared->recorded.load()] {
      wait_for_process(shared, n);
    };
    stream.enqueue(wait, Timing::kMayWait);
  } else {
    stream.enqueue([] {}, Timing::kEndsAlone, latest().marker);
  }
}

void Event::wait() { shared ? wait_for_process(shared, shared->recorded) : latest().marker.wait(); }

bool Event::is_reached() {
  return shared ? shared->reached >= shared->recorded : latest().marker.is_reached();
}

}  // namespace crosswave

using namespace crosswave;

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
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
  return event ? submit(stream, RecordEvent{event}) : fail(hipErrorInvalidHandle);
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t handle, unsigned) {
  const auto event = handles<Event>().find(handle);
  return event ? submit(stream, WaitForEvent{event}) : fail(hipErrorInvalidHandle);
}

hipError_t hipEventQuery(hipEvent_t handle) {
  const auto event = handles<Event>().find(handle);
  if (!event) return fail(hipErrorInvalidHandle);
  if (hipError_t error = check_not_captured(*event)) return error;
  return event->is_reached() ? device_status() : hipErrorNotReady;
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
    if (!marker.is_reached()) return hipErrorNotReady;
    times[index] = *time;
  }
  return answer(milliseconds, (times[1] - times[0]) / 1e6);
}
