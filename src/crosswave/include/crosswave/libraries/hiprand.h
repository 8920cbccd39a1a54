/* hipRAND, without its claim on the word half. */
#ifndef CROSSWAVE_LIBRARIES_HIPRAND_H
#define CROSSWAVE_LIBRARIES_HIPRAND_H

#include "begin_types.h"

/* HIP declares no half for C, and hipRAND's header needs one. */
#pragma push_macro("__half")
#ifndef __cplusplus
#undef __half
#define __half unsigned short
#endif
#include <hiprand/hiprand.h>
#pragma pop_macro("__half")

#include "end_types.h"

/* cuRAND gives these without const. */
#ifdef __cplusplus
extern "C++" {
inline hiprandStatus_t hiprandGetScrambleConstants32(unsigned** constants) {
  return hiprandGetScrambleConstants32(const_cast<const unsigned**>(constants));
}

inline hiprandStatus_t hiprandGetScrambleConstants64(unsigned long long** constants) {
  return hiprandGetScrambleConstants64(const_cast<const unsigned long long**>(constants));
}
}
#endif

#endif
