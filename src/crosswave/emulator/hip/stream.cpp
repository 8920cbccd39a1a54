#include "stream.h"

#include <algorithm>
#include <condition_variable>
#include <set>

#include "device.h"
#include "exports.h"
#include "support.h"
#include "threads.h"

namespace crosswave {
namespace {

struct Streams {
  std::mutex mutex;  // Guards the queue and the counts of every stream.
  std::condition_variable progress;
  std::set<std::shared_ptr<Stream>> busy;
  std::unordered_map<int, std::shared_ptr<Stream>> legacy;
};

Streams& streams() { return lasting<Streams>(); }

}  // namespace

Stream::Stream(int device, unsigned flags, int priority, bool is_legacy)
    : device(device), flags(flags), priority(priority), is_legacy(is_legacy) {}

bool Marker::is_reached() const {
  std::lock_guard lock(streams().mutex);
  return !stream || stream->completed_ >= ticket;
}

void Marker::wait() const {
  if (is_reached()) return;
  BlockedThread blocked;
  std::unique_lock lock(streams().mutex);
  streams().progress.wait(lock, [&] { return stream->completed_ >= ticket; });
}

// The legacy stream and the blocking streams of its device each wait for the other's work.
std::vector<Marker> Stream::earlier_work() {
  std::vector<Marker> markers;
  for (const auto& other : streams().busy) {
    const bool is_tied = other->device == device && (is_legacy || other->is_legacy) &&
                         is_blocking() && other->is_blocking();
    if (is_tied || other.get() == this) markers.push_back({other, other->submitted_});
  }
  return markers;
}

std::vector<Marker> Stream::ends() {
  std::lock_guard lock(streams().mutex);
  if (is_legacy) return earlier_work();
  return {{shared_from_this(), submitted_}};
}

Marker Stream::enqueue(std::function<void()> work, Timing timing, const Marker& after) {
  if (observer) work = observer->queued(observed(), std::move(work));
  std::unique_lock lock(streams().mutex);
  Task task = {std::move(work), earlier_work()};
  if (after.stream && after.stream->completed_ < after.ticket) task.after.push_back(after);
  const Marker marker = {shared_from_this(), ++submitted_};
  streams().busy.insert(marker.stream);
  if (timing == Timing::kEndsAlone && task.after.empty()) {
    run(task, lock);
    return marker;
  }
  queue_.push_back(std::move(task));
  if (!std::exchange(has_thread_, true)) start_thread([self = marker.stream] { self->drain(); });
  streams().progress.notify_all();
  return marker;
}

void Stream::run(Task& task, std::unique_lock<std::mutex>& lock) {
  for (const Marker& marker : task.after) {
    streams().progress.wait(lock, [&] { return marker.stream->completed_ >= marker.ticket; });
  }
  lock.unlock();
  {
    WorkingThread working;
    task.work();
  }
  lock.lock();
  if (++completed_ == submitted_) streams().busy.erase(shared_from_this());
  streams().progress.notify_all();
}

void Stream::drain() {
  constexpr std::chrono::seconds kLinger(1);
  std::unique_lock lock(streams().mutex);
  while (streams().progress.wait_for(lock, kLinger, [&] { return !queue_.empty(); })) {
    Task task = std::move(queue_.front());
    queue_.pop_front();
    run(task, lock);
  }
  has_thread_ = false;
}

std::shared_ptr<Stream> find_stream(hipStream_t handle) {
  const int device = current_device();
  const bool is_default = !handle || handle == hipStreamLegacy;
  if (handle == hipStreamPerThread || (is_default && default_stream_is_per_thread)) {
    auto& own = per_thread<std::unordered_map<int, std::shared_ptr<Stream>>>();
    if (!own[device]) own[device] = std::make_shared<Stream>(device, 0, 0);
    return own[device];
  }
  if (!is_default) return handles<Stream>().find(handle);
  std::lock_guard lock(streams().mutex);
  auto& legacy = streams().legacy[device];
  if (!legacy) legacy = std::make_shared<Stream>(device, 0, 0, true);
  return legacy;
}

void expect_not_legacy(hipStream_t handle, const char* use) {
  if (handle != hipStreamLegacy || default_stream_is_per_thread) return;
  crash_as_amds(format("%s hipStreamLegacy", use), "pass the null stream in its place");
}

void wait_for_device(int device) {
  std::vector<Marker> markers;
  {
    std::lock_guard lock(streams().mutex);
    for (const auto& stream : streams().busy) {
      if (stream->device == device) markers.push_back({stream, stream->submitted_});
    }
  }
  for (const Marker& marker : markers) marker.wait();
  if (observer) observer->host_saw_device(device);
}

}  // namespace crosswave
