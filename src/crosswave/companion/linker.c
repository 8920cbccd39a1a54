#include "../include/crosswave/linker.h"

#include <stdlib.h>

#include "service.h"

void cw_link_modules(cw_link_output* output, const cw_link_input* inputs, size_t count) {
  cw_message request = {NULL, 0, 0};
  for (size_t index = 0; index < count; index++) {
    cw_add_bytes(&request, "input", inputs[index].data, inputs[index].size);
  }
  const cw_message reply = cw_ask("link", &request);
  const cw_field module = cw_find_field(&reply, "module", 0), log = cw_find_field(&reply, "log", 0);
  free(request.data);
  free(output->owned);
  output->owned = reply.data;
  output->module.data = module.data;
  output->module.size = module.size;
  output->log = log.data ? log.data : "out of memory";
}
