// Where the driver API's kernels come from, which HIP does not tell.
#pragma once

#include "modules.h"

namespace cw_mends {

// A copy of what a module was loaded from, as the program may free its own.
struct LoadedImage {
  hipModule_t module;
  char* bundle;
  LoadedImage* next;
};

// A hipFunction_t is a kernel of a loaded module, or else stands for one of the program's own.
struct Origin {
  hipFunction_t function;
  hipModule_t module;
  char* symbol;
  const void* stub;
  Origin* next;
};

struct Origins {
  pthread_mutex_t mutex;
  LoadedImage* images;
  Origin* buckets[1021];
};
CW_PROCESS_STATE(Origins, cw_origins)

static inline char* copy_of_bytes(const char* bytes, size_t size) {
  return static_cast<char*>(memcpy(allocated(size), bytes, size));
}

// The caller holds the mutex.
static inline Origin** link_to_origin(const void* function) {
  auto& buckets = cw_origins()->buckets;
  Origin** link = &buckets[size_t(function) % (sizeof buckets / sizeof *buckets)];
  while (*link && (*link)->function != function) link = &(*link)->next;
  return link;
}

// All null if it is unknown.
static inline Origin origin_of(const void* function) {
  const Lock lock(cw_origins()->mutex);
  const Origin* found = *link_to_origin(function);
  return found ? *found : Origin{};
}

static inline void note_origin(hipFunction_t function, hipModule_t module, const char* symbol,
                               const void* stub) {
  const Lock lock(cw_origins()->mutex);
  Origin*& origin = *link_to_origin(function);
  if (!origin) origin = copy_on_heap(Origin{});
  if (!origin->symbol || strcmp(origin->symbol, symbol) != 0) {
    free(origin->symbol);
    origin->symbol = copy_of_bytes(symbol, strlen(symbol) + 1);
  }
  *origin = {function, module, origin->symbol, stub, origin->next};
}

// One kernel on one device, by whichever name the program has for it.
struct Subject {
  const void* kernel;  // Its stub if it has one, and else its hipFunction_t.
  const void* owner;   // Its Module or hipModule_t. Null if it is none of ours.
  int device;

  bool is(const Subject& other) const { return kernel == other.kernel && device == other.device; }
};

static inline hipError_t find_subject(const void* kernel, Subject* subject) {
  const Origin origin = origin_of(kernel);
  const Name* name;
  subject->kernel = origin.stub ? origin.stub : kernel;
  if (hipError_t error = prepare(subject->kernel, &name)) return error;
  subject->owner = name ? static_cast<const void*>(name->module) : origin.module;
  return hipGetDevice(&subject->device);
}

static inline const char* image_of(hipModule_t module) {
  const Lock lock(cw_origins()->mutex);
  const LoadedImage* image = cw_origins()->images;
  while (image && image->module != module) image = image->next;
  return image ? image->bundle : nullptr;
}

static inline void forget_image(hipModule_t module) {
  const Lock lock(cw_origins()->mutex);
  LoadedImage** link = &cw_origins()->images;
  while (*link && (*link)->module != module) link = &(*link)->next;
  LoadedImage* image = *link;
  if (!image) return;
  *link = image->next;
  free(image->bundle);
  free(image);
  for (Origin*& bucket : cw_origins()->buckets) {
    for (Origin** at = &bucket; Origin* origin = *at;) {
      if (origin->module != module) {
        at = &origin->next;
        continue;
      }
      *at = origin->next;
      free(origin->symbol);
      free(origin);
    }
  }
}

static inline void keep_image(hipModule_t module, const char* bundle) {
  forget_image(module);  // A reset may have freed an earlier module of that address.
  if (!bundle_size(bundle)) return;
  char* copy = copy_of_bytes(bundle, bundle_size(bundle));
  const Lock lock(cw_origins()->mutex);
  cw_origins()->images = copy_on_heap(LoadedImage{module, copy, cw_origins()->images});
}

static inline hipError_t mended_hipModuleGetFunction(hipFunction_t* function, hipModule_t module,
                                                     const char* kname) {
  const hipError_t status = hipModuleGetFunction(function, module, kname);
  if (!status) note_origin(*function, module, kname, nullptr);
  return status;
}

static inline hipError_t mended_hipGetFuncBySymbol(hipFunction_t* functionPtr,
                                                   const void* symbolPtr) {
  const Name* name;
  if (hipError_t error = prepare(symbolPtr, &name)) return error;
  const hipError_t status = hipGetFuncBySymbol(functionPtr, symbolPtr);
  if (!status && name) note_origin(*functionPtr, nullptr, name->symbol, symbolPtr);
  return status;
}

}  // namespace cw_mends
