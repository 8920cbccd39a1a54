/* Code for GPUs that a program was not built for. run/services/retargeting.py makes it. */
#ifndef CROSSWAVE_RETARGETED_H
#define CROSSWAVE_RETARGETED_H

#include <stddef.h>

#define CW_REST "-"

/* A bundle for the target IDs, which spaces divide, made from the IR in `bundle`. It lasts as long
 * as the process. If there can be none, this says why on standard error and returns null.
 *
 * `part` is empty for all the code. It is a kernel's name for that kernel alone, and CW_REST for
 * what cannot stand alone. For a kernel that is in the rest, the result is CW_REST too. */
__attribute__((visibility("hidden"))) const char* cw_retargeted(const char* bundle, size_t size,
                                                                const char* part,
                                                                const char* targets);

#endif
