// %smid. AMD's numbers for compute units have gaps, and programs index by this an array with one
// element for each multiprocessor. So the units are numbered in the order in which they first ask.
#ifndef CROSSWAVE_PTX_MULTIPROCESSORS_H
#define CROSSWAVE_PTX_MULTIPROCESSORS_H

#include "../ordering.h"

namespace crosswave {
namespace ptx {

constexpr unsigned most_multiprocessors = 512;

// Of 12 bits. Source: the hardware registers HW_ID, HW_ID1 and XCC_ID in AMD's manuals.
CW_DEVICE unsigned place_of_unit() {
#define CW_FIELD(number, start, size) \
  __builtin_amdgcn_s_getreg(number | start << 6 | (size - 1) << 11)
#if defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || defined(__gfx950__) || \
    defined(__gfx9_4_generic__)
  return CW_FIELD(20, 0, 4) << 8 | CW_FIELD(4, 8, 8);
#elif defined(__GFX8__) || defined(__GFX9__)
  return CW_FIELD(4, 8, 8);
#else
  // A block may lie on both compute units of a pair.
  return CW_FIELD(23, 18, 3) << 5 | CW_FIELD(23, 16, 1) << 4 | CW_FIELD(23, 10, 4);
#endif
#undef CW_FIELD
}

template <class = void>
static CW_DEVICE unsigned reg_smid() {
  // Each holds one more than a place or a number, and zero until it is known.
  static unsigned places[most_multiprocessors], numbers[1 << 12];
  const unsigned place = place_of_unit();
  if (const unsigned known = relaxed_load(&numbers[place], device_scope)) return known - 1;
  unsigned number = 0;
  for (; number < most_multiprocessors - 1; number++) {
    const unsigned owner = relaxed_swap(&places[number], 0, place + 1, device_scope);
    if (!owner || owner == place + 1) break;
  }
  relaxed_store(&numbers[place], number + 1, device_scope);
  return number;
}

// PTX lets this be more than there are.
CW_DEVICE unsigned reg_nsmid() { return most_multiprocessors; }

}  // namespace ptx
}  // namespace crosswave

#endif
