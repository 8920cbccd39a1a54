// cuda::atomic and cuda::atomic_ref, and their forms in cuda::std.
#ifndef CROSSWAVE_LIBCU_ATOMIC_H
#define CROSSWAVE_LIBCU_ATOMIC_H

#include <stddef.h>

#include "atomic_word.h"
#include "std.h"

namespace crosswave {

template <class T>
struct Held {
  Held() = default;
  CW_HOST_DEVICE constexpr Held(T first) : value(first) {}
  CW_HOST_DEVICE T* address() const volatile { return const_cast<T*>(&value); }

  alignas(sizeof(Unsigned<sizeof(T)>)) alignas(T) mutable T value;
};

template <class T>
struct Referred {
  CW_HOST_DEVICE constexpr Referred(T* target) : object(target) {}
  CW_HOST_DEVICE T* address() const volatile { return object; }

  T* object;
};

#define CW_ORDER std::memory_order order = std::memory_order_seq_cst

// One form of each operation serves const and volatile objects too.
template <class T, cuda::thread_scope Scope, class Storage>
class Atomic {
  using Operand = typename std::conditional<std::is_pointer<T>::value, ptrdiff_t, T>::type;

 public:
  using value_type = T;
  using difference_type = Operand;
  static constexpr bool is_always_lock_free = true;
  static constexpr size_t required_alignment = sizeof(T);

  Atomic() = default;
  CW_HOST_DEVICE constexpr explicit Atomic(Storage storage) : storage_(storage) {}

  CW_HOST_DEVICE bool is_lock_free() const volatile { return true; }
  CW_HOST_DEVICE operator T() const volatile { return load(); }
  CW_HOST_DEVICE T load(CW_ORDER) const volatile { return word().load(order); }
  CW_HOST_DEVICE void store(T value, CW_ORDER) const volatile { word().store(value, order); }
  CW_HOST_DEVICE void wait(T old, CW_ORDER) const volatile { word().wait(old, order); }

  // Waiters poll, so nobody needs waking.
  CW_HOST_DEVICE void notify_one() const volatile {}
  CW_HOST_DEVICE void notify_all() const volatile {}

  CW_HOST_DEVICE T exchange(T value, CW_ORDER) const volatile {
    return word().exchange(value, order);
  }

#define CW_COMPARE_EXCHANGE(name)                                           \
  CW_HOST_DEVICE bool name(T& expected, T value, std::memory_order success, \
                           std::memory_order failure) const volatile {      \
    return word().compare_exchange(expected, value, success, failure);      \
  }                                                                         \
  CW_HOST_DEVICE bool name(T& expected, T value, CW_ORDER) const volatile { \
    return name(expected, value, order, reading_part(order));               \
  }
  CW_COMPARE_EXCHANGE(compare_exchange_strong)
  CW_COMPARE_EXCHANGE(compare_exchange_weak)
#undef CW_COMPARE_EXCHANGE

  CW_HOST_DEVICE T fetch_add(Operand operand, CW_ORDER) const volatile {
    return add(operand, order, std::is_floating_point<T>());
  }

  CW_HOST_DEVICE T fetch_sub(Operand operand, CW_ORDER) const volatile {
    return fetch_add(-operand, order);
  }

  CW_HOST_DEVICE T fetch_min(T operand, CW_ORDER) const volatile {
    return word().template fetch_extreme<false>(operand, order);
  }

  CW_HOST_DEVICE T fetch_max(T operand, CW_ORDER) const volatile {
    return word().template fetch_extreme<true>(operand, order);
  }

#define CW_BITWISE(name, symbol)                                          \
  CW_HOST_DEVICE T name(T operand, CW_ORDER) const volatile {             \
    static_assert(std::is_integral<T>::value, #name " needs an integer"); \
    return word().name(operand, order);                                   \
  }                                                                       \
  CW_HOST_DEVICE T operator symbol## = (T operand) const volatile {       \
    return name(operand) symbol operand;                                  \
  }
  CW_BITWISE(fetch_and, &)
  CW_BITWISE(fetch_or, |)
  CW_BITWISE(fetch_xor, ^)
#undef CW_BITWISE

  CW_HOST_DEVICE T operator+=(Operand step) const volatile { return fetch_add(step) + step; }
  CW_HOST_DEVICE T operator-=(Operand step) const volatile { return fetch_sub(step) - step; }
  CW_HOST_DEVICE T operator++() const volatile { return *this += 1; }
  CW_HOST_DEVICE T operator--() const volatile { return *this -= 1; }
  CW_HOST_DEVICE T operator++(int) const volatile { return fetch_add(1); }
  CW_HOST_DEVICE T operator--(int) const volatile { return fetch_sub(1); }

 private:
  CW_HOST_DEVICE AtomicWord<T, Scope> word() const volatile {
    return AtomicWord<T, Scope>(storage_.address());
  }

  static CW_HOST_DEVICE std::memory_order reading_part(std::memory_order order) {
    if (order == std::memory_order_acq_rel) return std::memory_order_acquire;
    return order == std::memory_order_release ? std::memory_order_relaxed : order;
  }

  CW_HOST_DEVICE T add(Operand operand, std::memory_order order, std::true_type) const volatile {
    return word().fetch_add_float(operand, order);
  }

  CW_HOST_DEVICE T add(Operand operand, std::memory_order order, std::false_type) const volatile {
    static_assert(std::is_integral<Operand>::value,
                  "fetch_add takes an integer, a pointer, a float or a double; for halves, use "
                  "atomicAdd");
    using Pointee = typename std::remove_pointer<T>::type;
    return word().fetch_add(operand * (std::is_pointer<T>::value ? sizeof(Pointee) : 1), order);
  }

  Storage storage_;
};

}  // namespace crosswave

namespace cuda {

using ::std::memory_order;
using ::std::memory_order_acq_rel;
using ::std::memory_order_acquire;
using ::std::memory_order_consume;
using ::std::memory_order_relaxed;
using ::std::memory_order_release;
using ::std::memory_order_seq_cst;

template <class T, thread_scope Scope = thread_scope_system>
struct atomic : crosswave::Atomic<T, Scope, crosswave::Held<T>> {
  atomic() = default;
  atomic(const atomic&) = delete;
  atomic& operator=(const atomic&) = delete;
  CW_HOST_DEVICE constexpr atomic(T value) : atomic::Atomic(value) {}

  CW_HOST_DEVICE T operator=(T value) { return this->store(value), value; }
  CW_HOST_DEVICE T operator=(T value) volatile { return this->store(value), value; }
};

template <class T, thread_scope Scope = thread_scope_system>
struct atomic_ref : crosswave::Atomic<typename ::std::remove_cv<T>::type, Scope,
                                      crosswave::Referred<typename ::std::remove_cv<T>::type>> {
  using Plain = typename ::std::remove_cv<T>::type;

  atomic_ref(const atomic_ref&) = default;
  atomic_ref& operator=(const atomic_ref&) = delete;
  CW_HOST_DEVICE explicit atomic_ref(T& object) : atomic_ref::Atomic(const_cast<Plain*>(&object)) {}

  CW_HOST_DEVICE Plain operator=(Plain value) { return this->store(value), value; }
  CW_HOST_DEVICE Plain operator=(Plain value) const { return this->store(value), value; }
};

CW_HOST_DEVICE void atomic_thread_fence(memory_order order,
                                        thread_scope scope = thread_scope_system) {
#ifdef __HIP_DEVICE_COMPILE__
  // The builtin wants constants, so every order gets the strongest fence.
  if (order == memory_order_relaxed) return;
  if (scope == thread_scope_system) __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
  if (scope == thread_scope_device) __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
  if (scope == thread_scope_block) __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
#else
  (void)scope;
  __atomic_thread_fence(int(order));
#endif
}

CW_HOST_DEVICE void atomic_signal_fence(memory_order order) { __atomic_signal_fence(int(order)); }

namespace std {

using cuda::atomic_signal_fence;
using cuda::atomic_thread_fence;

template <class T>
struct atomic : cuda::atomic<T> {
  atomic() = default;
  CW_HOST_DEVICE constexpr atomic(T value) : cuda::atomic<T>(value) {}
  using cuda::atomic<T>::operator=;
};

template <class T>
struct atomic_ref : cuda::atomic_ref<T> {
  CW_HOST_DEVICE explicit atomic_ref(T& object) : cuda::atomic_ref<T>(object) {}
  using cuda::atomic_ref<T>::operator=;
};

struct atomic_flag {
  atomic_flag() = default;
  CW_HOST_DEVICE constexpr atomic_flag(bool set) : set_(set) {}

  CW_HOST_DEVICE bool test(CW_ORDER) const volatile { return set_.load(order); }
  CW_HOST_DEVICE bool test_and_set(CW_ORDER) volatile { return set_.exchange(1, order); }
  CW_HOST_DEVICE void clear(CW_ORDER) volatile { set_.store(0, order); }
  CW_HOST_DEVICE void wait(bool old, CW_ORDER) const volatile { set_.wait(old, order); }
  CW_HOST_DEVICE void notify_one() volatile {}
  CW_HOST_DEVICE void notify_all() volatile {}

 private:
  atomic<unsigned> set_;
};

// These must hide the host library's names, which would not work in a kernel.
using atomic_bool = atomic<bool>;
using atomic_char = atomic<char>;
using atomic_schar = atomic<signed char>;
using atomic_uchar = atomic<unsigned char>;
using atomic_short = atomic<short>;
using atomic_ushort = atomic<unsigned short>;
using atomic_int = atomic<int>;
using atomic_uint = atomic<unsigned>;
using atomic_long = atomic<long>;
using atomic_ulong = atomic<unsigned long>;
using atomic_llong = atomic<long long>;
using atomic_ullong = atomic<unsigned long long>;
using atomic_int32_t = atomic<int32_t>;
using atomic_uint32_t = atomic<uint32_t>;
using atomic_int64_t = atomic<int64_t>;
using atomic_uint64_t = atomic<uint64_t>;
using atomic_size_t = atomic<size_t>;

}  // namespace std
}  // namespace cuda

#undef CW_ORDER

#endif
