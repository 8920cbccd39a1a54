// Streams. Work runs at once in the calling thread where nothing could tell; the rest runs on a
// thread that the stream starts when it needs one.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "errors.h"
#include "observer.h"

namespace crosswave {

class Stream;

// A point in a stream. The default one has always been reached.
struct Marker {
  std::shared_ptr<Stream> stream;
  uint64_t ticket = 0;

  bool is_reached() const;
  void wait() const;
};

// Work that may wait for the host, or for another stream, must not hold the caller up.
enum class Timing { kEndsAlone, kMayWait };

class Stream : public std::enable_shared_from_this<Stream> {
 public:
  Stream(int device, unsigned flags, int priority, bool is_legacy = false);

  Marker enqueue(std::function<void()> work, Timing timing, const Marker& after = {});
  // Everything that synchronising with this stream waits for.
  std::vector<Marker> ends();
  bool is_blocking() const { return !(flags & hipStreamNonBlocking); }
  ObservedStream observed() const { return {this, device, is_legacy, is_blocking()}; }

  const int device;
  const unsigned flags;
  const int priority;
  const bool is_legacy;

 private:
  friend struct Marker;
  friend void wait_for_device(int device);

  struct Task {
    std::function<void()> work;
    std::vector<Marker> after;
  };

  std::vector<Marker> earlier_work();
  void run(Task& task, std::unique_lock<std::mutex>& lock);
  void drain();

  std::deque<Task> queue_;
  uint64_t submitted_ = 0, completed_ = 0;
  bool has_thread_ = false;
};

// Null for a handle that names no stream.
std::shared_ptr<Stream> find_stream(hipStream_t handle);
// For the calls in which AMD's runtime takes that handle for an address.
void expect_not_legacy(hipStream_t handle, const char* use);
void wait_for_device(int device);

}  // namespace crosswave
