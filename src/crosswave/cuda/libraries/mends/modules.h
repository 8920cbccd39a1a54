// What a program registers. HIP hears of each kernel and variable at its first use, when the GPUs
// are known, so that it can be given other code than the program has.
#pragma once

#include "asserts.h"
#include "bundles.h"

extern "C" {
void** __hipRegisterFatBinary(const void* wrapper);
void __hipUnregisterFatBinary(void** module);
void __hipRegisterFunction(void** module, const void* function, char*, const char* name, unsigned,
                           void*, void*, void*, void*, int*);
void __hipRegisterVar(void** module, void* variable, char*, char* name, int, size_t size, int, int);
void __hipRegisterManagedVar(void* module, void** pointer, void* initial, const char* name,
                             size_t size, unsigned alignment);
}

namespace cw_mends {

struct Module {
  struct {
    unsigned magic, version;
    const char* bundle;
    const void* spare;
  } wrapper;
  const char* own_bundle;  // The wrapper's may have been retargeted.
  unsigned registrations;  // One for each file of a device link.
  void** in_hip;
  void*** shared;  // Where the HIP files of the same device link keep their handle, if it has any.
  Fit fit;
  bool has_managed;
  enum { kUndecided, kWhole, kInParts } form;
  Module* whole;     // Of a part, which holds one of its kernels.
  uint64_t devices;  // A bit for each on which it has been used.
  struct Name* names;
  Module* next;
};

// A host address that stands for something in device code.
struct Name {
  enum Kind { kKernel, kVariable, kManaged } kind;
  const void* address;
  const char* symbol;
  size_t size;  // Of a variable.
  Module* module;
  bool is_in_hip;
  Name *next_in_module, *next_in_bucket;
};

struct Registry {
  pthread_mutex_t mutex;
  Module* modules;
  Name* buckets[4093];
};
CW_PROCESS_STATE(Registry, cw_registry)

struct Lock {
  explicit Lock(pthread_mutex_t& mutex) : mutex(mutex) { pthread_mutex_lock(&mutex); }
  ~Lock() { pthread_mutex_unlock(&mutex); }
  pthread_mutex_t& mutex;
};

static inline void* allocated(size_t size) {
  void* memory = malloc(size);
  if (!memory) fputs("crosswave: error: the host is out of memory\n", stderr), abort();
  return memory;
}

template <class T>
static T* copy_on_heap(const T& value) {
  return static_cast<T*>(memcpy(allocated(sizeof value), &value, sizeof value));
}

// The link to the first entry from there on that passes the test, or else the one at the list's
// end.
template <class Entry, class Test>
static Entry** link_where(Entry** link, Test test) {
  while (*link && !test(**link)) link = &(*link)->next;
  return link;
}

// Empty for a handle that is no node.
static inline hipGraphNodeType type_of(hipGraphNode_t node) {
  hipGraphNodeType type;
  return hipGraphNodeGetType(node, &type) ? hipGraphNodeTypeEmpty : type;
}

// The link to the first name with that address, as several files may each hold a copy of one
// template. If there is none, or with `after_all`, the link at the end of its list.
static inline Name** link_to(const void* address, bool after_all = false) {
  auto& buckets = cw_registry()->buckets;
  Name** link = &buckets[size_t(address) % (sizeof buckets / sizeof *buckets)];
  while (*link && (after_all || (*link)->address != address)) link = &(*link)->next_in_bucket;
  return link;
}

// Null if it has none.
static inline const Name* name_in(const Module& module, const char* symbol) {
  const Lock lock(cw_registry()->mutex);
  const Name* name = module.names;
  while (name && strcmp(name->symbol, symbol) != 0) name = name->next_in_module;
  return name;
}

static inline void add_name(void* handle, Name::Kind kind, const void* address, const char* symbol,
                            size_t size) {
  Module* module = static_cast<Module*>(handle);
  const Lock lock(cw_registry()->mutex);
  const Name name = {kind, address, symbol, size, module, false, module->names, nullptr};
  *link_to(address, true) = module->names = copy_on_heap(name);
}

// A large file that has no code for this GPU would take minutes to compile at once.
static inline bool is_in_parts(Module& module) {
  constexpr size_t kLargestWhole = 96 << 10;
  if (module.form == Module::kUndecided) {
    Fit fit;
    Targets targets;
    const bool is_whole = module.shared || bundle_size(module.own_bundle) <= kLargestWhole ||
                          serves_all(module.own_bundle, &fit, &targets);
    module.form = is_whole ? Module::kWhole : Module::kInParts;
  }
  return module.form == Module::kInParts;
}

// Moves a kernel to a module of its own, unless it belongs with the rest.
static inline hipError_t split_off(Name& kernel) {
  Module &whole = *kernel.module, part = {};
  part.wrapper = whole.wrapper;
  part.wrapper.bundle = part.own_bundle = loadable(whole.own_bundle, &part.fit, kernel.symbol);
  if (part.own_bundle == whole.own_bundle) return hipErrorNoBinaryForGpu;
  if (!is_plain_bundle(part.own_bundle)) return hipSuccess;
  Name** link = &whole.names;
  while (*link != &kernel) link = &(*link)->next_in_module;
  *link = kernel.next_in_module;
  kernel.next_in_module = nullptr;
  part.names = &kernel;
  part.registrations = 1;
  part.form = Module::kWhole;
  part.whole = &whole;
  part.next = cw_registry()->modules;
  kernel.module = cw_registry()->modules = copy_on_heap(part);
  return hipSuccess;
}

static inline hipError_t give_to_hip(Module& module) {
  if (module.in_hip) return hipSuccess;
  const char* part = is_in_parts(module) ? CW_REST : "";
  module.wrapper.bundle = loadable(module.wrapper.bundle, &module.fit, part);
  const bool is_there = module.shared && *module.shared;
  module.in_hip = is_there ? *module.shared : __hipRegisterFatBinary(&module.wrapper);
  if (module.shared) *module.shared = module.in_hip;
  return module.in_hip ? hipSuccess : hipErrorNoBinaryForGpu;
}

static inline void take_from_hip(Module& module) {
  if (!module.in_hip || module.shared) return;
  (void)waiting([&] { return __hipUnregisterFatBinary(module.in_hip), hipSuccess; });
  module.in_hip = nullptr;
  for (Name* name = module.names; name; name = name->next_in_module) name->is_in_hip = false;
}

// For calls that would otherwise spoil the program's captures.
template <class Call>
static hipError_t beside_captures(Call call) {
  hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
  if (hipError_t error = hipThreadExchangeStreamCaptureMode(&mode)) return error;
  const hipError_t status = call();
  (void)hipThreadExchangeStreamCaptureMode(&mode);
  return status;
}

// So that the call neither waits for the program's work nor joins a capture.
template <class Call>
static hipError_t in_own_stream(Call call) {
  return beside_captures([&] {
    hipStream_t stream;
    if (hipError_t error = hipStreamCreateWithFlags(&stream, hipStreamNonBlocking)) return error;
    hipError_t status = call(stream);
    if (status == hipSuccess) status = hipStreamSynchronize(stream);
    (void)hipStreamDestroy(stream);
    return status;
  });
}

static inline hipError_t copy_apart(void* to, const void* from, size_t size) {
  return in_own_stream(
      [&](hipStream_t stream) { return hipMemcpyAsync(to, from, size, hipMemcpyDefault, stream); });
}

static inline hipError_t set_word(void* variable, uint64_t value) {
  return copy_apart(variable, &value, sizeof value);
}

// Until a module has one, no launch looks for it. See launch_tables.h.
CW_PROCESS_STATE(std::atomic<bool>, cw_has_launch_tables)

static inline hipError_t set_own_variable(OwnVariable which, void* variable) {
  if (which == kLaunchTable) return *cw_has_launch_tables() = true, hipSuccess;
  if (which == kAssertHandler) return set_word(variable, uint64_t(note_failed_assert));
  int device, kilohertz;
  if (hipError_t error = hipGetDevice(&device)) return error;
  const bool is_known =
      !hipDeviceGetAttribute(&kilohertz, hipDeviceAttributeWallClockRate, device) && kilohertz > 0;
  return is_known ? set_word(variable, (uint64_t(1000000) << 32) / kilohertz) : hipSuccess;
}

static inline hipError_t set_own_variables(hipModule_t module) {
  for (OwnVariable which : kOwnVariables) {
    void* variable;
    size_t size;
    if (hipModuleGetGlobal(&variable, &size, module, symbol_of(which))) continue;
    if (hipError_t error = set_own_variable(which, variable)) return error;
  }
  return hipSuccess;
}

static inline hipError_t start_on_device(Module& module, int device) {
  const uint64_t bit = uint64_t(1) << device % 64;
  for (OwnVariable which : kOwnVariables) {
    if (module.devices & bit || !module.fit.has[which]) continue;
    // An address within the module stands for the variable.
    char* symbol = const_cast<char*>(symbol_of(which));
    void *key = &module.fit.has[which], *variable;
    if (!module.devices)
      __hipRegisterVar(module.in_hip, key, symbol, symbol, 0, sizeof(uint64_t), 0, 0);
    if (hipError_t error = hipGetSymbolAddress(&variable, static_cast<const void*>(key)))
      return error;
    if (hipError_t error = set_own_variable(which, variable)) return error;
  }
  module.devices |= bit;
  return hipSuccess;
}

// Comes before each call that takes a kernel or a symbol. One that is not ours is left to HIP.
static inline hipError_t prepare(const void* address, const Name** found = nullptr) {
  const Lock lock(cw_registry()->mutex);
  Name* name = *link_to(address);
  int device;
  if (found) *found = name;
  if (!name || name->kind == Name::kManaged) return hipSuccess;
  if (hipError_t error = hipGetDevice(&device)) return error;
  if (name->kind == Name::kKernel && !name->is_in_hip && is_in_parts(*name->module)) {
    if (hipError_t error = split_off(*name)) return error;
  }
  Module& module = *name->module;
  if (hipError_t error = give_to_hip(module)) return error;
  char* symbol = const_cast<char*>(name->symbol);
  if (!name->is_in_hip && name->kind == Name::kKernel) {
    __hipRegisterFunction(module.in_hip, address, symbol, symbol, ~0u, 0, 0, 0, 0, 0);
  } else if (!name->is_in_hip) {
    void* variable = const_cast<void*>(address);
    __hipRegisterVar(module.in_hip, variable, symbol, symbol, 0, name->size, 0, 0);
  }
  name->is_in_hip = true;
  return start_on_device(module, device);
}

// AMD's reset leaves variables as they are, so each module is loaded afresh once no device has it.
// That would move its managed variables.
static inline void reset_modules(int device) {
  const Lock lock(cw_registry()->mutex);
  for (Module* module = cw_registry()->modules; module; module = module->next) {
    if (module->has_managed || module->shared) continue;
    module->devices &= ~(uint64_t(1) << device % 64);
    if (!module->devices) take_from_hip(*module);
  }
}

}  // namespace cw_mends
