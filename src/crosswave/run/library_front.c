/* Gets the library that a front stands for. See library_fronts.py; cli/fetch.py is the other side.
 * REQUEST has the runtime's version and the GPUs' processors. */
#include <dlfcn.h>
#include <string.h>
#include <sys/socket.h>

#include "cache_folder.h"
#include "service.h"

/* Tells a front from the library itself. */
const char cw_is_front = 1;

_Noreturn static void give_up(const char* soname, const char* problem) {
  fprintf(stderr, "crosswave: error: cannot load %s: %s\n  hint: run 'crosswave doctor'\n", soname,
          problem);
  _exit(127);
}

/* companion/loader.c calls this in place of its own search. */
__attribute__((visibility("hidden"))) void* cw_fetch_library(const char* soname) {
  const char* python = cw_variable("CROSSWAVE_PYTHON");
  if (!python) give_up(soname, "CROSSWAVE_PYTHON is not set");
  const char* command[] = {python, "-P", "-m", "crosswave.cli.fetch", soname, REQUEST, NULL};
  fflush(stdout); /* If the library cannot be had, what was printed so far is not lost. */
  const int answer = cw_start_service(command); /* It does not fork, so it has ended by now. */
  if (answer < 0) give_up(soname, strerror(-answer));

  char files[8 * PATH_MAX] = {0};
  const ssize_t size = recv(answer, files, sizeof files - 2, MSG_DONTWAIT);
  close(answer);
  if (size <= 0) _exit(127); /* It has said why. */
  void* handle = NULL;
  for (const char* file = files; *file; file += strlen(file) + 1) {
    if (!(handle = dlopen(file, RTLD_LAZY | RTLD_GLOBAL))) give_up(soname, dlerror());
  }
  return handle;
}
