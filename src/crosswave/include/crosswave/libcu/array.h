// cuda::std::array. Much of the host library's is not constexpr before C++20.
#ifndef CROSSWAVE_LIBCU_ARRAY_H
#define CROSSWAVE_LIBCU_ARRAY_H

#if __cplusplus >= 201703L
#include <variant>  // Its `get` must be declared before ours hides it.
#endif

#include "utility.h"

namespace cuda {
namespace std {

template <class T, size_t Count>
struct array {
  using value_type = T;
  using size_type = size_t;
  using difference_type = ptrdiff_t;
  using reference = T&;
  using const_reference = const T&;
  using pointer = T*;
  using const_pointer = const T*;
  using iterator = T*;
  using const_iterator = const T*;

#define CW_ACCESSORS(qualifier)                                                                \
  CW_HOST_DEVICE constexpr qualifier T& operator[](size_t i) qualifier { return elements[i]; } \
  CW_HOST_DEVICE constexpr qualifier T& front() qualifier { return elements[0]; }              \
  CW_HOST_DEVICE constexpr qualifier T& back() qualifier { return elements[Count - 1]; }       \
  CW_HOST_DEVICE constexpr qualifier T* data() qualifier { return elements; }                  \
  CW_HOST_DEVICE constexpr qualifier T* begin() qualifier { return elements; }                 \
  CW_HOST_DEVICE constexpr qualifier T* end() qualifier { return elements + Count; }           \
  CW_HOST_DEVICE constexpr qualifier T& at(size_t i) qualifier {                               \
    if (i >= Count) __builtin_trap();                                                          \
    return elements[i];                                                                        \
  }
  CW_ACCESSORS()
  CW_ACCESSORS(const)
#undef CW_ACCESSORS

  CW_HOST_DEVICE constexpr const T* cbegin() const { return begin(); }
  CW_HOST_DEVICE constexpr const T* cend() const { return end(); }
  CW_HOST_DEVICE constexpr size_t size() const { return Count; }
  CW_HOST_DEVICE constexpr size_t max_size() const { return Count; }
  CW_HOST_DEVICE constexpr bool empty() const { return Count == 0; }
  CW_HOST_DEVICE void swap(array& other) { cuda::std::swap(*this, other); }

  CW_HOST_DEVICE constexpr void fill(const T& value) {
    for (T& element : *this) element = value;
  }

  friend CW_HOST_DEVICE constexpr bool operator==(const array& a, const array& b) {
    for (size_t i = 0; i != Count; i++) {
      if (!(a[i] == b[i])) return false;
    }
    return true;
  }

  friend CW_HOST_DEVICE constexpr bool operator<(const array& a, const array& b) {
    for (size_t i = 0; i != Count; i++) {
      if (a[i] < b[i] || b[i] < a[i]) return a[i] < b[i];
    }
    return false;
  }

  friend CW_HOST_DEVICE constexpr bool operator!=(const array& a, const array& b) {
    return !(a == b);
  }
  friend CW_HOST_DEVICE constexpr bool operator>(const array& a, const array& b) { return b < a; }
  friend CW_HOST_DEVICE constexpr bool operator<=(const array& a, const array& b) {
    return !(b < a);
  }
  friend CW_HOST_DEVICE constexpr bool operator>=(const array& a, const array& b) {
    return !(a < b);
  }

  T elements[Count ? Count : 1];
};

#ifdef __cpp_deduction_guides
template <class T, class... Rest>
array(T, Rest...) -> array<T, 1 + sizeof...(Rest)>;
#endif

using ::std::get;

template <size_t Index, class T, size_t Count>
CW_HOST_DEVICE constexpr T& get(array<T, Count>& values) {
  static_assert(Index < Count, "the index is past the end of the array");
  return values[Index];
}

template <size_t Index, class T, size_t Count>
CW_HOST_DEVICE constexpr const T& get(const array<T, Count>& values) {
  return get<Index>(const_cast<array<T, Count>&>(values));
}

template <size_t Index, class T, size_t Count>
CW_HOST_DEVICE constexpr T&& get(array<T, Count>&& values) {
  return ::std::move(get<Index>(values));
}

}  // namespace std
}  // namespace cuda

namespace std {

template <class T, size_t Count>
struct tuple_size<cuda::std::array<T, Count>> : tuple_size<array<T, Count>> {};

template <size_t Index, class T, size_t Count>
struct tuple_element<Index, cuda::std::array<T, Count>> : tuple_element<Index, array<T, Count>> {};

}  // namespace std

#endif
