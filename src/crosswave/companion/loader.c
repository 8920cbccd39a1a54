/* Opens AMD's runtime as a program starts, as NVIDIA's static runtime opens its driver.
 *
 * The private toolchain lies in the builder's home, which a RUNPATH would give away, and which
 * other users do not share. build/loader.py writes the jumps that stand for a library's functions.
 */
#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <string.h>
#include <sys/auxv.h>

#include "cache_folder.h"

#define CW_HIDDEN __attribute__((visibility("hidden")))

typedef struct {
  const char* soname;
  const char* in_cache; /* The private toolchain's copy, or an empty string. */
  const char* in_rocm;
  const char* names; /* One after another, each ended by a zero. An empty one is the last. */
  void** addresses;  /* Each starts as `jumps`. */
  char *jumps, *jumps_end;
  long may_be_wrapped;
} cw_library;

_Noreturn static void give_up(const char* soname, const char* problem, const char* detail) {
  fprintf(stderr,
          "%s: %s: %s\n  hint: start the program with 'crosswave run', or put the lib folder of a "
          "ROCm on LD_LIBRARY_PATH\n",
          problem, soname, detail);
  _exit(127);
}

/* A file that is there and does not load is not passed over: the next may be another GPU's. */
static void* open_if_present(const cw_library* library, const char* path) {
  if (access(path, F_OK) != 0) return NULL;
  void* handle = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
  if (!handle) give_up(library->soname, "cannot load a shared library", dlerror());
  return handle;
}

static void* open_in(const cw_library* library, const char* folder, size_t size, const char* name) {
  char path[PATH_MAX];
  const int fits = snprintf(path, sizeof path, "%.*s/%s", (int)size, folder, name) < PATH_MAX;
  return fits ? open_if_present(library, path) : NULL;
}

extern CW_HIDDEN const char __ehdr_start[]; /* Of the file that this code was linked into. */

/* The machine's C++ library may be loaded already, and be too old for the private runtime. Then a
 * program that is only starting starts again, as `crosswave run` would have started it. */
static void start_again_beside(char* path, char** arguments) {
  const ElfW(Ehdr)* file = (const ElfW(Ehdr)*)__ehdr_start;
  if (!arguments || getauxval(AT_PHDR) != (uintptr_t)__ehdr_start + file->e_phoff) return;
  const char* rest = cw_variable("LD_LIBRARY_PATH");
  const int size = (int)(strrchr(path, '/') - path);
  char* folders;
  if (getauxval(AT_SECURE) || strpbrk(path, ":;") ||
      asprintf(&folders, "%.*s%s%s", size, path, rest ? ":" : "", rest ? rest : "") < 0)
    return;
  /* Not /proc/self/exe, under which the process would be called "exe". */
  if (setenv("LD_LIBRARY_PATH", folders, 1) == 0)
    execv((const char*)getauxval(AT_EXECFN), arguments);
}

static void* open_private(const cw_library* library, char** arguments) {
  char path[PATH_MAX];
  if (!*library->in_cache || !cw_path_in_cache(library->in_cache, path) || access(path, F_OK) != 0)
    return NULL;
  void* handle = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
  if (!handle) start_again_beside(path, arguments);
  return handle ? handle : open_if_present(library, path);
}

/* The fronts of run/library_fronts.py replace it, as a search would lead them to themselves. It
 * is defined here because gold gives a missing hidden function an address that is not null. */
__attribute__((weak)) CW_HIDDEN void* cw_fetch_library(__attribute__((unused)) const char* soname) {
  return NULL;
}

static void* open_library(const cw_library* library, char** arguments) {
  void* handle = cw_fetch_library(library->soname);
  if (!handle) handle = dlopen(library->soname, RTLD_LAZY | RTLD_GLOBAL | RTLD_NOLOAD);
  for (const char* rest = cw_variable("LD_LIBRARY_PATH"); !handle && rest && *rest;) {
    const size_t size = strcspn(rest, ":;");
    if (size) handle = open_in(library, rest, size, library->soname);
    rest += size + (rest[size] != 0);
  }
  if (!handle) handle = open_private(library, arguments);
  const char* rocm = cw_variable("ROCM_PATH");
  if (!handle && rocm) handle = open_in(library, rocm, strlen(rocm), library->in_rocm);
  if (!handle) handle = dlopen(library->soname, RTLD_LAZY | RTLD_GLOBAL);
  if (!handle) handle = open_in(library, "/opt/rocm", strlen("/opt/rocm"), library->in_rocm);
  if (!handle) give_up(library->soname, "cannot load a shared library", "it was not found");
  return handle;
}

/* A preloaded profiler comes before HIP's runtime. But gcc's OpenMP runtime, which another library
 * may have brought, must not answer for the threads of LLVM's. */
static void* find_function(const cw_library* library, void* handle, const char* name) {
  if (!library->may_be_wrapped) return dlsym(handle, name);
  char* found = dlsym(RTLD_DEFAULT, name);
  const int is_own_jump = found >= library->jumps && found < library->jumps_end;
  return is_own_jump ? dlsym(RTLD_NEXT, name) : found;
}

/* glibc passes a constructor the program's arguments, second. */
CW_HIDDEN void cw_load_library(const cw_library* library, char** arguments) {
  void* handle = open_library(library, arguments);
  void** address = library->addresses;
  for (const char* name = library->names; *name; name += strlen(name) + 1, address++) {
    void* found = find_function(library, handle, name);
    if (found) *address = found;
  }
  dlerror();
}

CW_HIDDEN void cw_bind_function(const cw_library* library, void** address) {
  cw_load_library(library, NULL);
  if (*address != library->jumps) return;
  const char* name = library->names;
  for (void** before = library->addresses; before != address; before++) name += strlen(name) + 1;
  give_up(library->soname, "a function is missing from a shared library", name);
}
