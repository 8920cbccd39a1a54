// The calls through which device code reaches the runtime.
#pragma once

#include "child_launches.h"
#include "modules.h"
#include "twins.h"

namespace cw_mends {

static inline void** mended_hipRegisterFatBinary(const void* wrapper) {
  constexpr unsigned kHipMagic = 0x48495046;
  Module fresh = {};
  memcpy(&fresh.wrapper, wrapper, sizeof fresh.wrapper);
  fresh.wrapper.magic = kHipMagic;
  fresh.own_bundle = fresh.wrapper.bundle;
  const Lock lock(cw_registry()->mutex);
  Module* module = fresh.next = cw_registry()->modules;
  while (module && module->own_bundle != fresh.own_bundle) module = module->next;
  if (!module) module = cw_registry()->modules = copy_on_heap(fresh);
  module->registrations++;
  return reinterpret_cast<void**>(module);
}

static inline void** part_of(void** handle) {
  const Lock lock(cw_registry()->mutex);
  Module* part = cw_registry()->modules;
  while (part && part->whole != reinterpret_cast<Module*>(handle)) part = part->next;
  return part && part->whole->registrations == 1 ? reinterpret_cast<void**>(part) : nullptr;
}

static inline void mended_hipUnregisterFatBinary(void** handle) {
  forget_families(handle);
  while (void** part = part_of(handle)) mended_hipUnregisterFatBinary(part);
  forget_twins([&](const Subject& subject) { return subject.owner == handle; });
  const Lock lock(cw_registry()->mutex);
  Module** link = &cw_registry()->modules;
  while (*link && *link != reinterpret_cast<Module*>(handle)) link = &(*link)->next;
  Module* module = *link;
  if (!module || --module->registrations) return;
  *link = module->next;
  take_from_hip(*module);
  while (Name* name = module->names) {
    Name** in_bucket = link_to(name->address);
    while (*in_bucket != name) in_bucket = &(*in_bucket)->next_in_bucket;
    *in_bucket = name->next_in_bucket;
    module->names = name->next_in_module;
    free(name);
  }
  free(module);
}

static inline void mended_hipRegisterFunction(void** module, const void* function, const char*,
                                              const char* name, ...) {
  add_name(module, Name::kKernel, function, name, 0);
}

static inline void mended_hipRegisterVar(void** module, const void* variable, const char*,
                                         const char* name, int, size_t size, int, int) {
  add_name(module, Name::kVariable, variable, name, size);
}

// Host code may read it before any call, so this cannot wait.
static inline void mended_hipRegisterManagedVar(void* handle, void** pointer, void* initial,
                                                const char* name, size_t size, unsigned alignment) {
  Module& module = *static_cast<Module*>(handle);
  {
    const Lock lock(cw_registry()->mutex);
    if (give_to_hip(module)) exit(EXIT_FAILURE);  // It has said why.
    module.has_managed = true;
  }
  __hipRegisterManagedVar(module.in_hip, pointer, initial, name, size, alignment);
  add_name(handle, Name::kManaged, *pointer, name, size);
}

static inline hipError_t mended_hipModuleLoadData(hipModule_t* module, const void* image) {
  const char* bundle = static_cast<const char*>(image);
  if (!module || !image || !(is_plain_bundle(bundle) || is_compressed_bundle(bundle))) {
    return hipModuleLoadData(module, image);
  }
  if (try_to_load(module, image) != hipSuccess) {
    Fit fit;
    if (hipError_t error = hipModuleLoadData(module, bundle = loadable(bundle, &fit))) return error;
  }
  keep_image(*module, bundle);
  return set_own_variables(*module);
}

static inline hipError_t mended_hipModuleUnload(hipModule_t module) {
  forget_families(module);
  forget_twins([&](const Subject& subject) { return subject.owner == module; });
  forget_image(module);
  return hipModuleUnload(module);
}

}  // namespace cw_mends
