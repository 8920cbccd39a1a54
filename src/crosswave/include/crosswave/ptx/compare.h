// PTX's comparisons and selections.
#ifndef CROSSWAVE_PTX_COMPARE_H
#define CROSSWAVE_PTX_COMPARE_H

#include "real.h"

namespace crosswave {
namespace ptx {

template <class Mods, class T>
CW_DEVICE bool ordered_as(T a, T b) {
  const bool below = a<b, equal = a == b, above = a> b;
  if (Mods::has(mod_equ, mod_neu, mod_ltu, mod_leu, mod_gtu, mod_geu, mod_nan)) {
    if (!below && !equal && !above) return true;
  }
  return (below && Mods::has(mod_lt, mod_ltu, mod_le, mod_leu, mod_ne, mod_neu, mod_num)) ||
         (equal && Mods::has(mod_eq, mod_equ, mod_le, mod_leu, mod_ge, mod_geu, mod_num)) ||
         (above && Mods::has(mod_gt, mod_gtu, mod_ge, mod_geu, mod_ne, mod_neu, mod_num));
}

template <class Mods, class T>
CW_DEVICE bool compare(T a, T b) {
  if constexpr (Mods::has(mod_lo, mod_ls, mod_hi, mod_hs)) {
    const BitsOf<T> x = a, y = b;
    return x == y ? Mods::has(mod_ls, mod_hs) : (x < y) == Mods::has(mod_lo, mod_ls);
  } else {
    return ordered_as<Mods>(widen(flushed<Mods>(a)), widen(flushed<Mods>(b)));
  }
}

template <class Mods>
CW_DEVICE bool combined(bool a, bool c) {
  return Mods::has(mod_and) ? a && c : Mods::has(mod_or) ? a || c : Mods::has(mod_xor) ? a != c : a;
}

// The second result is for the opposite comparison, or for a pair's upper half.
template <class Mods, class T>
CW_DEVICE Results<2> op_setp(T a, T b, bool c = false) {
  if constexpr (is_pair<T>()) {
    return {{combined<Mods>(compare<Mods>(a.low, b.low), c),
             combined<Mods>(compare<Mods>(a.high, b.high), c)}};
  } else {
    return {{combined<Mods>(compare<Mods>(a, b), c), combined<Mods>(!compare<Mods>(a, b), c)}};
  }
}

template <class Mods, class To, class T>
CW_DEVICE To op_set(T a, T b, bool c = false) {
  if constexpr (is_pair<T>()) {
    typedef typename std::conditional<is_pair<To>(), decltype(a.low), type_u16>::type Part;
    return reinterpret<To>(
        Pair<Part>{op_set<Mods, Part>(a.low, b.low, c), op_set<Mods, Part>(a.high, b.high, c)});
  } else if constexpr (std::is_integral<To>::value) {
    return -To(combined<Mods>(compare<Mods>(a, b), c));
  } else {
    return rounded_to<To>(float(combined<Mods>(compare<Mods>(a, b), c)), Rounding::nearest);
  }
}

template <class Mods, class T>
CW_DEVICE T op_selp(T a, T b, bool first) {
  return first ? a : b;
}

template <class Mods, class T, class Sign>
CW_DEVICE T op_slct(T a, T b, Sign c) {
  if constexpr (std::is_same<Sign, float>::value) c = flushed<Mods>(c);
  return c >= 0 ? a : b;
}

}  // namespace ptx
}  // namespace crosswave

#endif
