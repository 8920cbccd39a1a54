// What clang's constructors tell the runtime: which host address stands for which device name.
#include <cstring>

#include "device.h"
#include "heap.h"
#include "module.h"
#include "settings.h"
#include "stream.h"

namespace crosswave {
namespace {

struct Registered {
  std::shared_ptr<Module> module;
  std::string name;
};

struct Registry {
  std::mutex mutex;
  std::unordered_map<const void*, std::shared_ptr<Module>> modules;  // By bundle.
  std::unordered_multimap<const void*, Registered> names;
};

Registry& registry() { return lasting<Registry>(); }

void register_name(const void* module, const void* host_address, const char* name) {
  std::lock_guard lock(registry().mutex);
  registry().names.insert({host_address, {registry().modules.at(module), name}});
}

// Several files may each hold a copy of one template. The first of them serves.
Registered registered(const void* host_address) {
  std::lock_guard lock(registry().mutex);
  const auto [first, end] = registry().names.equal_range(host_address);
  Registered oldest;
  for (auto entry = first; entry != end; ++entry) oldest = entry->second;
  return oldest;
}

hipError_t find_symbol(char** address, size_t* size, const void* symbol) {
  if (const auto found = heap().find(symbol); found && found->kind == Memory::kManaged) {
    return refuse(hipErrorInvalidSymbol,
                  "a __managed__ variable is no symbol to HIP\n  hint: use its address");
  }
  const auto [module, name] = registered(symbol);
  if (!module) return fail(hipErrorInvalidSymbol);
  if (hipError_t error = module->load()) return error;
  const auto found = module->variables.find(name);
  if (found == module->variables.end()) return fail(hipErrorInvalidSymbol);
  *address = module->data(current_device()) + found->second.offset;
  *size = found->second.size;
  return hipSuccess;
}

}  // namespace

hipError_t find_kernel(std::shared_ptr<Kernel>* kernel, const void* host_function) {
  const auto [module, name] = registered(host_function);
  // A graph's node may name a module's function in the same place.
  if (!module && (*kernel = handles<Kernel>().find(host_function))) return hipSuccess;
  if (!module) {
    return refuse_kernel(hipErrorInvalidDeviceFunction,
                         "this function is no kernel, or its file has yet to register it\n"
                         "  hint: before main, launch a kernel only from the initialiser of a "
                         "plain variable in its own file");
  }
  if (hipError_t error = module->load()) return error;
  const auto found = module->kernels.find(name);
  if (found != module->kernels.end()) return answer(kernel, found->second);
  return refuse_kernel(
      hipErrorInvalidDeviceFunction,
      format("the device code has no kernel %s\n  hint: do not hide a kernel, or its "
             "launch, behind a test of __CUDA_ARCH__",
             demangle(name).c_str()));
}

hipError_t symbol_part(void** address, const void* symbol, size_t offset, size_t size) {
  char* start;
  size_t whole;
  if (hipError_t error = find_symbol(&start, &whole, symbol)) return error;
  if (offset > whole || size > whole - offset) return fail(hipErrorInvalidValue);
  return answer(address, start + offset);
}

std::vector<std::shared_ptr<Kernel>> kernels_named(const std::string& name) {
  std::lock_guard lock(registry().mutex);
  std::vector<std::shared_ptr<Kernel>> found;
  for (const auto& [handle, module] : registry().modules) {
    if (module->is_loaded() && module->kernels.contains(name))
      found.push_back(module->kernels[name]);
  }
  return found;
}

void reset_modules(int device) {
  std::lock_guard lock(registry().mutex);
  for (const auto& [handle, module] : registry().modules) module->forget_choices(device);
}

}  // namespace crosswave

using namespace crosswave;

struct FatBinaryWrapper {
  unsigned magic, version;
  const char* bundle;
};

extern "C" void* __hipRegisterFatBinary(const FatBinaryWrapper* wrapper) {
  std::lock_guard lock(registry().mutex);
  // As in AMD's runtime, a bundle is one module however often it is registered.
  auto& module = registry().modules[wrapper->bundle];
  if (!module) module = std::make_shared<Module>(wrapper->bundle);
  return const_cast<char*>(wrapper->bundle);
}

extern "C" void __hipUnregisterFatBinary(void* handle) {
  for (int device = 0; device < device_count(); device++) wait_for_device(device);
  std::lock_guard lock(registry().mutex);
  const auto entry = registry().modules.extract(handle);
  if (!entry) return;
  std::erase_if(registry().names, [&](auto& name) { return name.second.module == entry.mapped(); });
  for (int device = 0; device < device_count(); device++) entry.mapped()->forget_data(device);
}

// Clang passes these more arguments, which say nothing that the code object does not.
extern "C" void __hipRegisterFunction(void* module, const void* host_function, char*,
                                      const char* name) {
  register_name(module, host_function, name);
}

extern "C" void __hipRegisterVar(void* module, const void* host_variable, char*, const char* name) {
  register_name(module, host_variable, name);
}

// Textures and surfaces are read in software, so a reference to one is a plain variable.
extern "C" void __hipRegisterTexture(void* module, const void* variable, char*, const char* name) {
  register_name(module, variable, name);
}

extern "C" void __hipRegisterSurface(void* module, const void* variable, char*, const char* name) {
  register_name(module, variable, name);
}

extern "C" void __hipRegisterManagedVar(void* module, void** pointer, const void* initial,
                                        const char* name, size_t size, unsigned) {
  if (!*pointer) {
    *pointer = heap().allocate(size, Memory::kManaged, hipCpuDeviceId);
    if (!*pointer) die(format("there is no room for the managed variable %s", name));
    std::memcpy(*pointer, initial, size);
  }
  std::lock_guard lock(registry().mutex);
  registry().modules.at(module)->managed[name] = *pointer;
}

hipError_t hipGetSymbolAddress(void** address, const void* symbol) {
  return symbol_part(address, symbol, 0, 0);
}

hipError_t hipGetSymbolSize(size_t* size, const void* symbol) {
  char* address;
  return size ? find_symbol(&address, size, symbol) : fail(hipErrorInvalidValue);
}
