// cuda::barrier, as a counter in memory that waiters poll.
#ifndef CROSSWAVE_LIBCU_BARRIER_H
#define CROSSWAVE_LIBCU_BARRIER_H

#include <new>

#include "../copy.h"
#include "atomic.h"
#include "timeout.h"

namespace crosswave {

struct NoCompletion {
  CW_HOST_DEVICE void operator()() const {}
};

}  // namespace crosswave

namespace cuda {

template <thread_scope Scope, class Completion = crosswave::NoCompletion>
class barrier {
 public:
  // The parity of the phase in which the thread arrived.
  using arrival_token = uint64_t;

  barrier() = default;
  CW_HOST_DEVICE barrier(ptrdiff_t expected, Completion completion = Completion())
      : expected_(int(expected)), state_(2 * int(expected)), completion_(completion) {}

  friend CW_HOST_DEVICE void init(barrier* place, ptrdiff_t expected, Completion completion) {
    new (place) barrier(expected, completion);
  }

  friend CW_HOST_DEVICE void init(barrier* place, ptrdiff_t expected) {
    new (place) barrier(expected);
  }

  static constexpr CW_HOST_DEVICE ptrdiff_t max() { return (1 << 30) - 1; }

  CW_HOST_DEVICE arrival_token arrive(ptrdiff_t count = 1) {
    const int old = state_.fetch_sub(2 * int(count), memory_order_acq_rel), parity = old & 1;
    if (old >> 1 == count) {
      completion_();
      const int next = 2 * expected_.load(memory_order_relaxed) + (parity ^ 1);
      state_.fetch_add(next - parity, memory_order_release);
    }
    crosswave::rejoin_lanes();
    return parity;
  }

  CW_HOST_DEVICE void arrive_and_drop() {
    expected_.fetch_sub(1, memory_order_relaxed);
    arrive();
  }

  CW_HOST_DEVICE bool try_wait_parity(bool parity) const {
    return (state_.load(memory_order_acquire) & 1) != parity;
  }

  CW_HOST_DEVICE void wait_parity(bool parity) const {
    while (!try_wait_parity(parity)) crosswave::back_off();
  }

  template <class Duration>
  CW_HOST_DEVICE bool try_wait_parity_for(bool parity, const Duration& time) const {
    return crosswave::succeeds_within(time, [&] { return try_wait_parity(parity); });
  }

  template <class Duration>
  CW_HOST_DEVICE bool try_wait_for(arrival_token&& token, const Duration& time) const {
    return try_wait_parity_for(token, time);
  }

  CW_HOST_DEVICE void wait(arrival_token&& token) const { wait_parity(token); }
  CW_HOST_DEVICE void arrive_and_wait() { wait(arrive()); }

 private:
  atomic<int, Scope> expected_;
  atomic<int, Scope> state_;  // Twice the arrivals still due, plus the phase's parity.
  [[no_unique_address]] Completion completion_;
};

enum class async_contract_fulfillment { none, async };

template <class Size, thread_scope Scope, class Completion>
CW_HOST_DEVICE async_contract_fulfillment memcpy_async(void* to, const void* from, Size bytes,
                                                       barrier<Scope, Completion>&) {
  crosswave::copy_share({0, 1}, to, from, bytes);
  return async_contract_fulfillment::none;
}

template <class Group, class Size, thread_scope Scope, class Completion>
CW_HOST_DEVICE async_contract_fulfillment memcpy_async(const Group& group, void* to,
                                                       const void* from, Size bytes,
                                                       barrier<Scope, Completion>&) {
  crosswave::copy_share(crosswave::share_in(group), to, from, bytes);
  return async_contract_fulfillment::none;
}

namespace std {
template <class Completion = crosswave::NoCompletion>
using barrier = cuda::barrier<thread_scope_system, Completion>;
}

}  // namespace cuda

#endif
