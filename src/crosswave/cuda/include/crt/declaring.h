/* What the generated headers declare their functions with. */
#ifndef CROSSWAVE_DECLARING_H
#define CROSSWAVE_DECLARING_H

#include "release.h"

#ifdef __cplusplus
#define __cw_default(value) = value
#else
#define __cw_default(value)
#endif

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define __cw_per_thread(suffix) suffix
#else
#define __cw_per_thread(suffix)
#endif

/* Only relocatable code has the device runtime. */
#if defined(__CUDA__) && defined(__CUDACC_RDC__)
#define __cw_device_too __attribute__((host, device))
#else
#define __cw_device_too
#endif

/* The compiler objects only to a call that it emits, so code that never makes one still builds. */
#if defined(__has_attribute) && !defined(CW_BUILDING_LIBRARY)
#if __has_attribute(__error__)
#define __cw_unserved(message) __attribute__((__error__(message)))
#endif
#endif
#ifndef __cw_unserved
#define __cw_unserved(message)
#endif

#endif
