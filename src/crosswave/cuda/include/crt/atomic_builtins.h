// nvcc's atomic builtins, which take an order and a scope. Each is a relaxed access between fences.
#ifndef CROSSWAVE_CRT_ATOMIC_BUILTINS_H
#define CROSSWAVE_CRT_ATOMIC_BUILTINS_H

#include "../crosswave/maths/atomics.h"
#include "../crosswave/maths/memory.h"

enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};

enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

namespace crosswave {

// The fences around an access. nvcc's orders have the numbers of clang's.
struct Ordered {
  int order, scope;

  CW_DEVICE Ordered(int order, int nvcc_scope)
      : order(order),
        scope(nvcc_scope <= __NV_THREAD_SCOPE_BLOCK    ? block_scope
              : nvcc_scope <= __NV_THREAD_SCOPE_DEVICE ? device_scope
                                                       : system_scope) {
    if (order == __ATOMIC_SEQ_CST) __cw_fence(__ATOMIC_SEQ_CST, scope);
    if (order == __ATOMIC_RELEASE || order == __ATOMIC_ACQ_REL) __cw_fence(__ATOMIC_RELEASE, scope);
  }

  CW_DEVICE ~Ordered() {
    if (order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE) __cw_fence(__ATOMIC_ACQUIRE, scope);
  }
};

template <class T>
using Unqualified = typename std::remove_cv<T>::type;

// The type of the same size and sign that the primitives take.
template <class T>
using AtomicNumber = typename std::conditional<
    std::is_integral<T>::value && sizeof(T) == 8,
    typename std::conditional<std::is_signed<T>::value, long long, unsigned long long>::type,
    Unqualified<T>>::type;

template <class T>
using AtomicSum =
    typename std::conditional<std::is_integral<T>::value, BitsOf<T>, Unqualified<T>>::type;

// Single bytes and 16 of them have no primitive. One instruction moves them, past the first cache.
template <unsigned size, bool = size == 1 || size == 16>
struct AtomicBits {
  struct alignas(size) Type {
    unsigned char bytes[size];
  };
  static CW_DEVICE Type get(const Type* p, int) { return load<Caching::coherent>(p); }
  static CW_DEVICE void set(Type* p, Type value, int) { store<Caching::coherent>(p, value); }
};

template <unsigned size>
struct AtomicBits<size, false> {
  typedef typename Word<size>::type Type;
  static CW_DEVICE Type get(const Type* p, int scope) { return relaxed_load(p, scope); }
  static CW_DEVICE void set(Type* p, Type value, int scope) { relaxed_store(p, value, scope); }
};

}  // namespace crosswave

#define CW_ORDER int order, int scope = __NV_THREAD_SCOPE_SYSTEM

#define CW_BUILTIN(name, op, Number, sign)                                                   \
  template <class T>                                                                         \
  CW_DEVICE crosswave::Unqualified<T> __nv_atomic_fetch_##name(                              \
      T* address, crosswave::Unqualified<T> value, CW_ORDER) {                               \
    typedef crosswave::Number<T> U;                                                          \
    const crosswave::Ordered fences(order, scope);                                           \
    return crosswave::relaxed_fetch_##op((U*)address, sign U(value), fences.scope);          \
  }                                                                                          \
  template <class T>                                                                         \
  CW_DEVICE void __nv_atomic_##name(T* address, crosswave::Unqualified<T> value, CW_ORDER) { \
    __nv_atomic_fetch_##name(address, value, order, scope);                                  \
  }

CW_BUILTIN(add, add, AtomicSum, +)
CW_BUILTIN(sub, add, AtomicSum, -)
CW_BUILTIN(and, and, AtomicNumber, +)
CW_BUILTIN(or, or, AtomicNumber, +)
CW_BUILTIN(xor, xor, AtomicNumber, +)
CW_BUILTIN(min, min, AtomicNumber, +)
CW_BUILTIN(max, max, AtomicNumber, +)

template <class T>
CW_DEVICE crosswave::Unqualified<T> __nv_atomic_load_n(T* address, CW_ORDER) {
  typedef crosswave::AtomicBits<sizeof(T)> Bits;
  const crosswave::Ordered fences(order, scope);
  return __builtin_bit_cast(crosswave::Unqualified<T>,
                            Bits::get((const typename Bits::Type*)address, fences.scope));
}

template <class T>
CW_DEVICE void __nv_atomic_store_n(T* address, crosswave::Unqualified<T> value, CW_ORDER) {
  typedef crosswave::AtomicBits<sizeof(T)> Bits;
  typedef typename Bits::Type Type;
  const crosswave::Ordered fences(order, scope);
  Bits::set((Type*)address, __builtin_bit_cast(Type, value), fences.scope);
}

template <class T>
CW_DEVICE crosswave::Unqualified<T> __nv_atomic_exchange_n(T* address,
                                                           crosswave::Unqualified<T> value,
                                                           CW_ORDER) {
  typedef crosswave::BitsOf<T> Bits;
  const crosswave::Ordered fences(order, scope);
  const Bits old =
      crosswave::relaxed_exchange((Bits*)address, __builtin_bit_cast(Bits, value), fences.scope);
  return __builtin_bit_cast(crosswave::Unqualified<T>, old);
}

template <class T>
CW_DEVICE bool __nv_atomic_compare_exchange_n(T* address, crosswave::Unqualified<T>* expected,
                                              crosswave::Unqualified<T> value, bool, int on_success,
                                              CW_ORDER) {
  typedef crosswave::BitsOf<T> Bits;
  const bool needs_both = on_success == __ATOMIC_RELEASE && order != __ATOMIC_RELAXED;
  const int stronger = order > on_success ? order : needs_both ? __ATOMIC_ACQ_REL : on_success;
  const crosswave::Ordered fences(stronger, scope);
  const Bits wanted = __builtin_bit_cast(Bits, *expected);
  const Bits found = crosswave::relaxed_swap((Bits*)address, wanted,
                                             __builtin_bit_cast(Bits, value), fences.scope);
  if (found != wanted) __builtin_memcpy(expected, &found, sizeof found);
  return found == wanted;
}

template <class T>
CW_DEVICE void __nv_atomic_load(T* address, crosswave::Unqualified<T>* result, CW_ORDER) {
  *result = __nv_atomic_load_n(address, order, scope);
}

template <class T>
CW_DEVICE void __nv_atomic_store(T* address, const crosswave::Unqualified<T>* value, CW_ORDER) {
  __nv_atomic_store_n(address, *value, order, scope);
}

template <class T>
CW_DEVICE void __nv_atomic_exchange(T* address, const crosswave::Unqualified<T>* value,
                                    crosswave::Unqualified<T>* result, CW_ORDER) {
  *result = __nv_atomic_exchange_n(address, *value, order, scope);
}

template <class T>
CW_DEVICE bool __nv_atomic_compare_exchange(T* address, crosswave::Unqualified<T>* expected,
                                            const crosswave::Unqualified<T>* value, bool weak,
                                            int on_success, CW_ORDER) {
  return __nv_atomic_compare_exchange_n(address, expected, *value, weak, on_success, order, scope);
}

CW_DEVICE void __nv_atomic_thread_fence(CW_ORDER) { const crosswave::Ordered fences(order, scope); }

#undef CW_BUILTIN
#undef CW_ORDER

#endif
