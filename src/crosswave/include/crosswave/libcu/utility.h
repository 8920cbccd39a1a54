// swap, pair and tuple for cuda::std. The host library's cannot assign in a kernel before C++20.
#ifndef CROSSWAVE_LIBCU_UTILITY_H
#define CROSSWAVE_LIBCU_UTILITY_H

#include <array>
#include <tuple>
#include <utility>

#include "std.h"

namespace crosswave {

// Constructors are forwarded, because clang takes inherited ones to be for the host only.
template <class T, class... Arguments>
using IfConstructible =
    typename std::enable_if<std::is_constructible<T, Arguments...>::value>::type;

template <size_t Count, class To, class From>
CW_HOST_DEVICE typename std::enable_if<Count == 0>::type assign_elements(To&, From&&) {}

template <size_t Count, class To, class From>
CW_HOST_DEVICE typename std::enable_if<Count != 0>::type assign_elements(To& to, From&& from) {
  assign_elements<Count - 1>(to, static_cast<From&&>(from));
  std::get<Count - 1>(to) = std::get<Count - 1>(static_cast<From&&>(from));
}

}  // namespace crosswave

namespace cuda {
namespace std {

template <class T>
CW_HOST_DEVICE void swap(T& a, T& b) {
  T first = ::std::move(a);
  a = ::std::move(b);
  b = ::std::move(first);
}

template <class T, class U = T>
CW_HOST_DEVICE T exchange(T& object, U&& value) {
  T old = ::std::move(object);
  object = ::std::forward<U>(value);
  return old;
}

// The members that pair and tuple share. They take everything else from their base.
#define CW_ASSIGNABLE(name, count)                                                              \
  name() = default;                                                                             \
  name(const name&) = default;                                                                  \
  name(name&&) = default;                                                                       \
  CW_HOST_DEVICE name& operator=(const name& other) { return assign(other); }                   \
  CW_HOST_DEVICE name& operator=(name&& other) { return assign(::std::move(other)); }           \
  template <class Other, size_t = ::std::tuple_size<typename ::std::decay<Other>::type>::value> \
  CW_HOST_DEVICE name& operator=(Other&& other) {                                               \
    return assign(::std::forward<Other>(other));                                                \
  }                                                                                             \
  CW_HOST_DEVICE void swap(name& other) { cuda::std::swap(*this, other); }                      \
                                                                                                \
 private:                                                                                       \
  template <class Other>                                                                        \
  CW_HOST_DEVICE name& assign(Other&& other) {                                                  \
    static_assert(::std::tuple_size<typename ::std::decay<Other>::type>::value == count,        \
                  "both sides of the assignment must have the same number of elements");        \
    crosswave::assign_elements<count>(*this, ::std::forward<Other>(other));                     \
    return *this;                                                                               \
  }

template <class A, class B>
struct pair : ::std::pair<A, B> {
  template <class U = A, class V = B, class = crosswave::IfConstructible<::std::pair<A, B>, U, V>>
  CW_HOST_DEVICE constexpr pair(U&& a, V&& b)
      : ::std::pair<A, B>(::std::forward<U>(a), ::std::forward<V>(b)) {}

  template <class U, class V>
  CW_HOST_DEVICE constexpr pair(const ::std::pair<U, V>& other) : ::std::pair<A, B>(other) {}

  CW_ASSIGNABLE(pair, 2)
};

template <class... T>
struct tuple : ::std::tuple<T...> {
  template <class U, class... V, class = crosswave::IfConstructible<::std::tuple<T...>, U, V...>>
  CW_HOST_DEVICE constexpr tuple(U&& first, V&&... rest)
      : ::std::tuple<T...>(::std::forward<U>(first), ::std::forward<V>(rest)...) {}

  CW_ASSIGNABLE(tuple, sizeof...(T))
};

#undef CW_ASSIGNABLE

#ifdef __cpp_deduction_guides
template <class A, class B>
pair(A, B) -> pair<A, B>;

template <class... T>
tuple(T...) -> tuple<T...>;
#endif

template <class A, class B>
CW_HOST_DEVICE constexpr pair<A, B> make_pair(A a, B b) {
  return {::std::move(a), ::std::move(b)};
}

template <class... T>
CW_HOST_DEVICE constexpr tuple<T...> make_tuple(T... values) {
  return tuple<T...>(::std::move(values)...);
}

template <class... T>
CW_HOST_DEVICE constexpr tuple<T&...> tie(T&... objects) {
  return tuple<T&...>(objects...);
}

}  // namespace std
}  // namespace cuda

namespace std {

template <class A, class B>
struct tuple_size<cuda::std::pair<A, B>> : tuple_size<pair<A, B>> {};

template <size_t Index, class A, class B>
struct tuple_element<Index, cuda::std::pair<A, B>> : tuple_element<Index, pair<A, B>> {};

template <class... T>
struct tuple_size<cuda::std::tuple<T...>> : tuple_size<tuple<T...>> {};

template <size_t Index, class... T>
struct tuple_element<Index, cuda::std::tuple<T...>> : tuple_element<Index, tuple<T...>> {};

}  // namespace std

#endif
