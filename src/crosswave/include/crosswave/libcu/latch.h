// cuda::latch and the semaphores.
#ifndef CROSSWAVE_LIBCU_LATCH_H
#define CROSSWAVE_LIBCU_LATCH_H

#include <limits.h>

#include "atomic.h"
#include "timeout.h"

namespace cuda {

template <thread_scope Scope>
class latch {
 public:
  latch() = default;
  CW_HOST_DEVICE constexpr explicit latch(ptrdiff_t expected) : left_(int(expected)) {}

  static constexpr CW_HOST_DEVICE ptrdiff_t max() { return INT_MAX; }

  CW_HOST_DEVICE void count_down(ptrdiff_t count = 1) {
    left_.fetch_sub(int(count), memory_order_release);
  }

  CW_HOST_DEVICE bool try_wait() const { return left_.load(memory_order_acquire) == 0; }

  CW_HOST_DEVICE void wait() const {
    while (!try_wait()) crosswave::back_off();
  }

  CW_HOST_DEVICE void arrive_and_wait(ptrdiff_t count = 1) {
    count_down(count);
    wait();
  }

 private:
  atomic<int, Scope> left_;
};

template <thread_scope Scope, ptrdiff_t Most = INT_MAX>
class counting_semaphore {
 public:
  counting_semaphore() = default;
  CW_HOST_DEVICE constexpr counting_semaphore(ptrdiff_t count) : free_(int(count)) {}

  static constexpr CW_HOST_DEVICE ptrdiff_t max() { return Most < INT_MAX ? Most : INT_MAX; }

  CW_HOST_DEVICE void release(ptrdiff_t count = 1) {
    free_.fetch_add(int(count), memory_order_release);
  }

  CW_HOST_DEVICE bool try_acquire() {
    for (int seen = free_.load(memory_order_relaxed); seen > 0;) {
      if (free_.compare_exchange_weak(seen, seen - 1, memory_order_acquire)) return true;
    }
    return false;
  }

  template <class Duration>
  CW_HOST_DEVICE bool try_acquire_for(const Duration& time) {
    return crosswave::succeeds_within(time, [&] { return try_acquire(); });
  }

  CW_HOST_DEVICE void acquire() {
    while (!try_acquire()) crosswave::back_off();
  }

 private:
  atomic<int, Scope> free_;
};

template <thread_scope Scope>
using binary_semaphore = counting_semaphore<Scope, 1>;

namespace std {
using latch = cuda::latch<thread_scope_system>;
using binary_semaphore = cuda::binary_semaphore<thread_scope_system>;

template <ptrdiff_t Most = INT_MAX>
using counting_semaphore = cuda::counting_semaphore<thread_scope_system, Most>;
}  // namespace std

}  // namespace cuda

#endif
