// The helpers that cuda/functional and cuda/cmath add to the standard ones.
#ifndef CROSSWAVE_LIBCU_FUNCTIONAL_H
#define CROSSWAVE_LIBCU_FUNCTIONAL_H

#include <utility>

#include "std.h"

namespace crosswave {

template <class Result, class Function>
struct Returning {
  template <class... Arguments>
  CW_HOST_DEVICE Result operator()(Arguments&&... arguments) const {
    return function(std::forward<Arguments>(arguments)...);
  }

  mutable Function function;
};

}  // namespace crosswave

namespace cuda {

template <class Result, class Function>
CW_HOST_DEVICE crosswave::Returning<Result, Function> proclaim_return_type(Function function) {
  return {::std::move(function)};
}

#define CW_CHOICE(name, result)                                                            \
  template <class T = void>                                                                \
  struct name {                                                                            \
    CW_HOST_DEVICE constexpr T operator()(const T& a, const T& b) const { return result; } \
  };                                                                                       \
  template <>                                                                              \
  struct name<void> {                                                                      \
    template <class A, class B>                                                            \
    CW_HOST_DEVICE constexpr typename ::std::common_type<A, B>::type operator()(           \
        const A& a, const B& b) const {                                                    \
      return result;                                                                       \
    }                                                                                      \
  };

CW_CHOICE(minimum, b < a ? b : a)
CW_CHOICE(maximum, a < b ? b : a)

#undef CW_CHOICE

template <class A, class B>
CW_HOST_DEVICE constexpr typename ::std::common_type<A, B>::type ceil_div(A a, B b) {
  return a / b + (a % b != 0);
}

}  // namespace cuda

#endif
