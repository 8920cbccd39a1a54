// Preloaded into a program, this hands the HIP runtime other bundles than the program registers.
// retarget.py writes the table: records of two sizes, an old bundle and a new one, each aligned.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { kAlignment = 4096 };

typedef struct {
  unsigned magic, version;
  const char* bundle;
  const void* spare;
} Wrapper;

static const char *table, *table_end;

static void give_up(const char* what) {
  fprintf(stderr, "crosswave: error: --retarget cannot %s\n", what);
  _exit(1);
}

static void map_table(void) {
  const char* path = getenv("CROSSWAVE_RETARGETED");
  if (!path) return;
  struct stat status;
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0 || fstat(file, &status) != 0) give_up("open its code in the cache");
  // AMD's runtime finds a bundle's file by its address, so this is a mapping and not a copy.
  table = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
  if (table == MAP_FAILED) give_up("map its code");
  table_end = table + status.st_size;
  close(file);
}

static size_t aligned(size_t size) { return (size + kAlignment - 1) / kAlignment * kAlignment; }

static const char* replacement(const char* bundle) {
  for (const char* record = table; record != table_end;) {
    const uint64_t* sizes = (const uint64_t*)record;
    const char* old = record + 2 * sizeof *sizes;
    const char* new = record + aligned(2 * sizeof *sizes + sizes[0]);
    // A bundle's header fixes its size, so this stops before the end of a shorter one.
    size_t same = 0;
    while (same < sizes[0] && old[same] == bundle[same]) same++;
    if (same == sizes[0]) return new;
    record = new + aligned(sizes[1]);
  }
  return NULL;
}

void* __hipRegisterFatBinary(const Wrapper* wrapper) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, map_table);
  const char* bundle = replacement(wrapper->bundle);
  if (bundle) {
    Wrapper* own = malloc(sizeof *own);  // The runtime keeps it.
    if (!own) give_up("allocate memory");
    *own = *wrapper;
    own->bundle = bundle;
    wrapper = own;
  }
  void* (*next)(const Wrapper*) = dlsym(RTLD_NEXT, __func__);
  // A library opened with RTLD_LOCAL keeps its runtime out of that search.
  void* runtime = next ? NULL : dlopen(RUNTIME_SONAME, RTLD_LAZY | RTLD_NOLOAD);
  if (runtime) next = dlsym(runtime, __func__);
  if (!next) give_up("find the HIP runtime");
  return next(wrapper);
}
