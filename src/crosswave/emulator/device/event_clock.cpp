#include "event_clock.h"

#include "support.h"

namespace crosswave {
namespace {

class EventClock {
 public:
  int64_t now() {
    std::lock_guard lock(mutex_);
    return (stands_still() ? stopped_at_ : nanoseconds()) - lost_;
  }

  void count(Activity::Kind kind, int change) {
    std::lock_guard lock(mutex_);
    const bool stood_still = stands_still();
    threads_[kind] += change;
    if (!stood_still && stands_still()) stopped_at_ = nanoseconds();
    if (stood_still && !stands_still()) lost_ += nanoseconds() - stopped_at_;
  }

 private:
  bool stands_still() const {
    return threads_[Activity::kPreparing] && !threads_[Activity::kRunningKernel];
  }

  std::mutex mutex_;
  int threads_[2] = {};
  int64_t stopped_at_ = 0, lost_ = 0;
};

}  // namespace

int64_t event_nanoseconds() { return lasting<EventClock>().now(); }

Activity::Activity(Kind kind) : kind_(kind) { lasting<EventClock>().count(kind, 1); }
Activity::~Activity() { lasting<EventClock>().count(kind_, -1); }

}  // namespace crosswave
