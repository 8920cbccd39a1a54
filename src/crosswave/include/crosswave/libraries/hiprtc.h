/* hipRTC, taking const lists of strings as NVRTC does, also before HIP 7. */
#ifndef CROSSWAVE_LIBRARIES_HIPRTC_H
#define CROSSWAVE_LIBRARIES_HIPRTC_H

#include "../base.h"

#include <hip/hiprtc.h>

/* These are templates so that HIP's own function wins wherever it fits too. */
#ifdef __cplusplus
extern "C++" {
template <class = void>
inline hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int count,
                                         const char* const* options) {
  return hiprtcCompileProgram(program, count, const_cast<const char**>(options));
}

template <class = void>
inline hiprtcResult hiprtcCreateProgram(hiprtcProgram* program, const char* source,
                                        const char* name, int count, const char* const* headers,
                                        const char* const* header_names) {
  return hiprtcCreateProgram(program, source, name, count, const_cast<const char**>(headers),
                             const_cast<const char**>(header_names));
}
}
#endif

#endif
