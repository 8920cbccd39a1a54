// The clock of events. It stands still while the emulator compiles, unless a kernel runs meanwhile.
#pragma once

#include <cstdint>

namespace crosswave {

int64_t event_nanoseconds();

// Tells the clock what a thread does for as long as this lives.
class Activity {
 public:
  enum Kind { kPreparing, kRunningKernel };

  explicit Activity(Kind kind);
  ~Activity();

 private:
  const Kind kind_;
};

}  // namespace crosswave
