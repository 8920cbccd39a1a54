// PTX's comparisons and selections.
#ifndef CROSSWAVE_PTX_COMPARE_H
#define CROSSWAVE_PTX_COMPARE_H

#include "real.h"

namespace crosswave {
namespace ptx {

template <class M, class T>
CW_DEVICE bool ordered_as(T a, T b) {
  const bool below = a<b, equal = a == b, above = a> b;
  if (M::has(mod_equ, mod_neu, mod_ltu, mod_leu, mod_gtu, mod_geu, mod_nan)) {
    if (!below && !equal && !above) return true;
  }
  return (below && M::has(mod_lt, mod_ltu, mod_le, mod_leu, mod_ne, mod_neu, mod_num)) ||
         (equal && M::has(mod_eq, mod_equ, mod_le, mod_leu, mod_ge, mod_geu, mod_num)) ||
         (above && M::has(mod_gt, mod_gtu, mod_ge, mod_geu, mod_ne, mod_neu, mod_num));
}

template <class M, class T>
CW_DEVICE bool compare(T a, T b) {
  if constexpr (M::has(mod_lo, mod_ls, mod_hi, mod_hs)) {
    const BitsOf<T> x = a, y = b;
    return x == y ? M::has(mod_ls, mod_hs) : (x < y) == M::has(mod_lo, mod_ls);
  } else {
    return ordered_as<M>(widen(flushed<M>(a)), widen(flushed<M>(b)));
  }
}

template <class M>
CW_DEVICE bool combined(bool a, bool c) {
  return M::has(mod_and) ? a && c : M::has(mod_or) ? a || c : M::has(mod_xor) ? a != c : a;
}

// The second result is for the opposite comparison, or for a pair's upper half.
template <class M, class T>
CW_DEVICE Results<2> op_setp(T a, T b, bool c = false) {
  if constexpr (is_pair<T>()) {
    return {{combined<M>(compare<M>(a.low, b.low), c), combined<M>(compare<M>(a.high, b.high), c)}};
  } else {
    return {{combined<M>(compare<M>(a, b), c), combined<M>(!compare<M>(a, b), c)}};
  }
}

template <class M, class To, class T>
CW_DEVICE To op_set(T a, T b, bool c = false) {
  if constexpr (is_pair<T>()) {
    typedef typename std::conditional<is_pair<To>(), decltype(a.low), type_u16>::type Part;
    return reinterpret<To>(
        Pair<Part>{op_set<M, Part>(a.low, b.low, c), op_set<M, Part>(a.high, b.high, c)});
  } else if constexpr (std::is_integral<To>::value) {
    return -To(combined<M>(compare<M>(a, b), c));
  } else {
    return rounded_to<To>(float(combined<M>(compare<M>(a, b), c)), Rounding::nearest);
  }
}

template <class M, class T>
CW_DEVICE T op_selp(T a, T b, bool first) {
  return first ? a : b;
}

template <class M, class T, class Sign>
CW_DEVICE T op_slct(T a, T b, Sign c) {
  if constexpr (std::is_same<Sign, float>::value) c = flushed<M>(c);
  return c >= 0 ? a : b;
}

}  // namespace ptx
}  // namespace crosswave

#endif
