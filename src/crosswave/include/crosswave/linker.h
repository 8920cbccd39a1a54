/* What cuLinkComplete calls. It is in the library that -lcuda names. */
#ifndef CROSSWAVE_LINKER_H
#define CROSSWAVE_LINKER_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cw_link_input {
  void* data;
  size_t size;
} cw_link_input;

/* After a failure, the module's data is null. Freeing `owned` ends the life of the rest. */
typedef struct cw_link_output {
  cw_link_input module;
  const char* log;
  void* owned;
} cw_link_output;

void cw_link_modules(cw_link_output* output, const cw_link_input* inputs, size_t count);

#ifdef __cplusplus
}
#endif

#endif
