// What Crosswave makes for the library when it is first needed, and the cache then keeps.
#pragma once

namespace nv {

using namespace cw_random;

// Null if it cannot be had, and then `consequence` and the reason go to standard error.
static const char* product(const char* job, const cw_message& input, const char* target,
                           const char* consequence) {
  cw_message refusal = {};
  const char* made = cw_kept(job, "curand", input.data, input.size, "", target, &refusal);
  if (const char* log = cw_find_field(&refusal, "log", 0).data) {
    fprintf(stderr, "crosswave: %s\n%s", consequence, log);
  }
  free(refusal.data);
  free(input.data);
  return made;
}

static const char* compiled_kernel(Family family, Distribution kind, const char* target) {
  char main_file[128];
  snprintf(main_file, sizeof main_file,
           "#define CW_FAMILY %d\n#define CW_DISTRIBUTION %d\n#include \"kernel.cu\"\n", family,
           kind);
  cw_message sources = {};
  cw_add_text(&sources, "key", CW_LIBRARY_KEY);  // It covers the headers too.
  cw_add_text(&sources, "curand.cu", main_file);
  for (const SourceFile& file : kernel_sources) cw_add_text(&sources, file.name, file.text);
  return product("curand-kernel", sources, target,
                 "warning: cuRAND has no kernel, so the host makes its numbers, more slowly");
}

// Joe and Kuo's.
static const unsigned* sobol_polynomials() {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  static const char* rows;
  const cw_mends::Lock lock(mutex);
  if (!rows) {
    cw_message format = {};
    cw_add_text(&format, "version", "1");
    rows = product("sobol-polynomials", format, "", "error: cuRAND lacks Sobol's polynomials");
  }
  return reinterpret_cast<const unsigned*>(rows);
}

}  // namespace nv
