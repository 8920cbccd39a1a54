#include "retargeted.h"

#include <stdio.h>
#include <stdlib.h>

#include "kept.h"

/* A program has a bundle for each file, and most fail for one reason. */
static void tell_why_not(const char* targets, cw_field log) {
  static uint32_t last_told;
  const uint32_t crc = cw_crc32(log.data, log.size);
  if (__atomic_exchange_n(&last_told, crc, __ATOMIC_RELAXED) == crc) return;
  fprintf(stderr, "crosswave: error: the program has no code that loads on %s\n%s", targets,
          log.data);
}

const char* cw_retargeted(const char* bundle, size_t size, const char* part, const char* targets) {
  cw_message refusal = {NULL, 0, 0};
  const char* made = cw_kept("retarget", "retargeted", bundle, size, part, targets, &refusal);
  const cw_field log = cw_find_field(&refusal, "log", 0);
  if (log.data) tell_why_not(targets, log);
  free(refusal.data);
  return made;
}
