// Each routine has a form with 32-bit sizes, and one with 64-bit sizes whose name ends in _64.
#pragma once

#include "../maths/blas.h"

namespace nv {

template <class Size, class Narrow, class Wide>
constexpr auto form_for(Narrow narrow, Wide wide) {
  if constexpr (sizeof(Size) == sizeof(int)) {
    return narrow;
  } else {
    return wide;
  }
}

#define FORM(name) form_for<Size>(name, name##_64)
// `DEFINE` takes the type of a size, and the end of the name.
#define IN_BOTH_WIDTHS(DEFINE, ...) DEFINE(int, , __VA_ARGS__) DEFINE(int64_t, _64, __VA_ARGS__)

}  // namespace nv
