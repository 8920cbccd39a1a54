/* What a service makes for a program once. Later runs read it from the cache, and start no Python.
 * run/services/keeping.py is the other side. */
#ifndef CROSSWAVE_KEPT_H
#define CROSSWAVE_KEPT_H

#include <stdint.h>

#include "service.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(hidden)

uint32_t cw_crc32(const char* data, size_t size);

/* What `job` makes of a bundle, or a `part` of it, for some target IDs. `kind` is its folder in the
 * cache. If it makes nothing, this returns null, and the "log" of `refusal` says why. The caller
 * owns either one. */
const char* cw_kept(const char* job, const char* kind, const char* bundle, size_t size,
                    const char* part, const char* targets, cw_message* refusal);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
