/* State that is one for a process or a thread, however many files and libraries use it.
 *
 * Each macro defines a function `Type* name(void)`. What that points to starts as zeros.
 */
#ifndef CROSSWAVE_STATE_H
#define CROSSWAVE_STATE_H

#include <stddef.h>

#ifdef CW_IN_LIBRARY

#ifdef __cplusplus
extern "C" {
#endif
int cw_cuda_version(void); /* Not shared: it is that of this copy of a library. */
struct cw_state;
void* cw_process_state(struct cw_state** known, const char* name, size_t size);
void* cw_thread_state(struct cw_state** known, const char* name, size_t size);
#ifdef __cplusplus
}
#endif

#define CW_STATE(Type, name, find)                             \
  static __inline__ __attribute__((unused)) Type* name(void) { \
    static struct cw_state* known;                             \
    return (Type*)find(&known, #name, sizeof(Type));           \
  }
#define CW_PROCESS_STATE(Type, name) CW_STATE(Type, name, cw_process_state)
#define CW_THREAD_STATE(Type, name) CW_STATE(Type, name, cw_thread_state)

/* The highest that a file of the program was built for, such as 860. Zero if there is none. */
CW_PROCESS_STATE(int, cw_registered_capability)
CW_PROCESS_STATE(int, cw_has_native_warp)
/* The driver API sets it as the last context is popped. Any runtime call binds the primary one. */
CW_THREAD_STATE(int, cw_lacks_context)

static __inline__ __attribute__((unused)) int cw_capability(void) {
  return *cw_registered_capability() ? *cw_registered_capability() : 800;
}

#else

#define CW_STATE(Type, name, storage)                                    \
  __attribute__((weak, visibility("default"))) storage Type name##_data; \
  static __inline__ __attribute__((unused)) Type* name(void) { return &name##_data; }
#define CW_PROCESS_STATE(Type, name) CW_STATE(Type, name, )
#define CW_THREAD_STATE(Type, name) CW_STATE(Type, name, __thread)

#endif

#endif
