// Events: a point in a stream, and the time at which the stream reached it.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "stream.h"

namespace crosswave {

// The part of an event that other processes can map.
struct SharedEvent {
  std::atomic<uint64_t> recorded, reached;
};

struct Event {
  struct Recording {
    Marker marker;
    std::shared_ptr<std::atomic<int64_t>> time;
  };

  explicit Event(unsigned flags) : flags(flags) {}

  void record(Stream& stream);
  void hold_back(Stream& stream);
  void wait();
  bool is_reached();
  Recording latest();

  const unsigned flags;
  SharedEvent* shared = nullptr;
  std::atomic<hipStream_t> last_stream = nullptr;  // As the program named it.

 private:
  std::mutex mutex_;
  Recording latest_;
};

}  // namespace crosswave
