// Tells when a loop goes round in circles: its state is one that it has had before, and it has
// changed no memory since. Then only another wave can end it. See compiler/analysis/waiting.py.
#pragma once

#include <cstdint>
#include <unordered_set>
#include <utility>

namespace crosswave {

class Repetition {
 public:
  void add(uint64_t word) {
    state_ = (state_ ^ word) * 0x9E3779B97F4A7C15 + 1;
    state_ ^= state_ >> 32;
  }

  // The words since the last call are a state. Gives how many in a row have not been new.
  uint64_t end_state(bool starts_afresh) {
    constexpr size_t kLongestCircle = 4096;
    if (starts_afresh || seen_.size() > kLongestCircle) seen_ = std::unordered_set<uint64_t>();
    const bool is_new = seen_.insert(std::exchange(state_, 0)).second;
    return repeats_ = is_new ? 0 : repeats_ + 1;
  }

 private:
  uint64_t state_ = 0, repeats_ = 0;
  std::unordered_set<uint64_t> seen_;
};

}  // namespace crosswave
