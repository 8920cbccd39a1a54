// Atomic operations on a plain object, for the host and the device, at one of CUDA's scopes.
#ifndef CROSSWAVE_LIBCU_ATOMIC_WORD_H
#define CROSSWAVE_LIBCU_ATOMIC_WORD_H

#include <sched.h>
#include <stdint.h>

#include <atomic>
#include <type_traits>

#include "../base.h"

namespace cuda {
enum thread_scope {
  thread_scope_system = 0,
  thread_scope_device = 1,
  thread_scope_block = 2,
  thread_scope_thread = 10
};
}  // namespace cuda

#ifdef __HIP_DEVICE_COMPILE__
#define CW_ATOMIC(on_device, on_host, ...) __hip_atomic_##on_device(__VA_ARGS__, hip_scope)
#else
#define CW_ATOMIC(on_device, on_host, ...) __atomic_##on_host(__VA_ARGS__)
#endif

namespace crosswave {

// Gives way to whoever the caller waits for.
CW_HOST_DEVICE void back_off() {
#ifdef __HIP_DEVICE_COMPILE__
  __builtin_amdgcn_s_sleep(1);
#else
  sched_yield();
#endif
}

// Makes the lanes that took a branch finish it before the others start to wait for its effect.
CW_HOST_DEVICE void rejoin_lanes() {
#ifdef __HIP_DEVICE_COMPILE__
  __builtin_amdgcn_wave_barrier();
#endif
}

template <size_t Bytes>
using Unsigned = typename std::conditional<
    Bytes <= 2, typename std::conditional<Bytes == 1, uint8_t, uint16_t>::type,
    typename std::conditional<Bytes == 4, uint32_t, uint64_t>::type>::type;

template <class T, cuda::thread_scope Scope>
class AtomicWord {
  static_assert(sizeof(T) == sizeof(Unsigned<sizeof(T)>),
                "an atomic object must have 1, 2, 4 or 8 bytes; pad it, or guard it with a lock");

  using Bits = Unsigned<sizeof(T)>;
  using Order = std::memory_order;

 public:
  CW_HOST_DEVICE explicit AtomicWord(T* object) : object_(object) {}

  CW_HOST_DEVICE T load(Order order) const {
    return from_bits(CW_ATOMIC(load, load_n, bits(), int(order)));
  }

  CW_HOST_DEVICE void store(T value, Order order) const {
    CW_ATOMIC(store, store_n, bits(), to_bits(value), int(order));
  }

  CW_HOST_DEVICE T exchange(T value, Order order) const {
    return from_bits(CW_ATOMIC(exchange, exchange_n, bits(), to_bits(value), int(order)));
  }

  CW_HOST_DEVICE bool compare_exchange(T& expected, T value, Order success, Order failure) const {
    Bits seen = to_bits(expected);
#ifdef __HIP_DEVICE_COMPILE__
    const bool done = __hip_atomic_compare_exchange_strong(bits(), &seen, to_bits(value),
                                                           int(success), int(failure), hip_scope);
#else
    const bool done = __atomic_compare_exchange_n(bits(), &seen, to_bits(value), false,
                                                  int(success), int(failure));
#endif
    if (!done) expected = from_bits(seen);
    return done;
  }

  CW_HOST_DEVICE void wait(T old, Order order) const {
    while (to_bits(load(order)) == to_bits(old)) back_off();
  }

#define CW_FETCH(name)                                                    \
  CW_HOST_DEVICE T name(Bits operand, Order order) const {                \
    return from_bits(CW_ATOMIC(name, name, bits(), operand, int(order))); \
  }
  CW_FETCH(fetch_add)
  CW_FETCH(fetch_and)
  CW_FETCH(fetch_or)
  CW_FETCH(fetch_xor)
#undef CW_FETCH

  // The GPU's own floating-point addition does not reach memory that the host shares.
  CW_HOST_DEVICE T fetch_add_float(T operand, Order order) const {
#ifdef __HIP_DEVICE_COMPILE__
    if (Scope != cuda::thread_scope_system) {
      return __hip_atomic_fetch_add(object_, operand, int(order), hip_scope);
    }
#endif
    T old = load(std::memory_order_relaxed);
    while (!compare_exchange(old, old + operand, order, std::memory_order_relaxed)) {
    }
    return old;
  }

  template <bool Larger>
  CW_HOST_DEVICE T fetch_extreme(T operand, Order order) const {
    // Without an order to keep, an operand that changes nothing need not be written.
    const bool may_skip = order == std::memory_order_relaxed;
    for (T old = load(std::memory_order_relaxed);;) {
      const bool wins = Larger ? old < operand : operand < old;
      if (!wins && may_skip) return old;
      if (compare_exchange(old, wins ? operand : old, order, std::memory_order_relaxed)) return old;
    }
  }

 private:
#ifdef __HIP_DEVICE_COMPILE__
  static constexpr int hip_scope = Scope == cuda::thread_scope_system   ? __HIP_MEMORY_SCOPE_SYSTEM
                                   : Scope == cuda::thread_scope_device ? __HIP_MEMORY_SCOPE_AGENT
                                   : Scope == cuda::thread_scope_block
                                       ? __HIP_MEMORY_SCOPE_WORKGROUP
                                       : __HIP_MEMORY_SCOPE_SINGLETHREAD;
#endif

  CW_HOST_DEVICE Bits* bits() const { return reinterpret_cast<Bits*>(object_); }
  static CW_HOST_DEVICE Bits to_bits(T value) {
    Bits result;
    __builtin_memcpy(&result, &value, sizeof result);
    return result;
  }

  static CW_HOST_DEVICE T from_bits(Bits value) {
    alignas(T) unsigned char bytes[sizeof(T)];
    return *static_cast<T*>(__builtin_memcpy(bytes, &value, sizeof value));
  }

  T* object_;
};

}  // namespace crosswave

#undef CW_ATOMIC

#endif
