// Loading modules.
namespace nv {

// Kernels reach a managed variable through a pointer of its name. Its first value lies in a second
// variable, whose name has this ending. HIP connects the two only for a program's own code.
static const char kManagedEnding[] = ".managed";

struct ManagedVariable {
  // False if the module has no managed variable of this name.
  bool find(hipModule_t module, const char* name, size_t length) {
    const Array<char> symbol(length + sizeof kManagedEnding);
    size_t pointer_size;
    if (!symbol.data) return false;
    strcat((char*)memcpy(symbol.data, name, length), kManagedEnding);
    if (hipModuleGetGlobal(&initial, &size, module, symbol.data)) return false;
    symbol.data[length] = 0;
    return !hipModuleGetGlobal(&pointer, &pointer_size, module, symbol.data) &&
           !hipMemcpy(&memory, pointer, sizeof memory, hipMemcpyDeviceToHost);
  }

  void *pointer, *initial, *memory;
  size_t size;
};

// HIP cannot list a module's variables, so this looks for their names in its image. A name may be
// met several times.
template <class Visit>
static CUresult each_managed_variable(hipModule_t module, Visit visit) {
  const char* const image = cw_mends::image_of(module);
  const char* const end = image ? image + cw_mends::bundle_size(image) : nullptr;
  for (const char* at = image;
       at && (at = (char*)memmem(at, end - at, kManagedEnding, sizeof kManagedEnding)); at++) {
    const char* name = at;
    while (name > image && name[-1]) name--;
    ManagedVariable variable;
    if (auto error =
            variable.find(module, name, at - name) ? result(visit(variable)) : CUDA_SUCCESS)
      return error;
  }
  return CUDA_SUCCESS;
}

static hipError_t give_memory(ManagedVariable& variable) {
  if (variable.memory) return hipSuccess;
  hipError_t error = cw_owned_malloc_managed(&variable.memory, variable.size, hipMemAttachGlobal);
  if (!error) error = hipMemcpy(variable.memory, variable.initial, variable.size, hipMemcpyDefault);
  return error ? error
               : hipMemcpy(variable.pointer, &variable.memory, sizeof(void*), hipMemcpyDefault);
}

static hipError_t take_memory(ManagedVariable& variable) {
  if (!variable.memory) return hipSuccess;
  const hipError_t error = hipFree(variable.memory);
  return error ? error : hipMemset(variable.pointer, 0, sizeof(void*));
}

static CUresult load_module(CUmodule* module, Image& image, const char* name,
                            const JitLogs& logs = JitLogs()) {
  if (auto error = module ? need_context() : invalid()) return error;
  CUresult outcome = image.recognise();
  if (!outcome && image.needs_linking) {
    outcome = image.reject(CUDA_ERROR_INVALID_IMAGE,
                           "the module uses code that it does not define; link it with "
                           "cuLinkAddData and cuLinkComplete");
  }
  if (image.problem) logs.report(name, image.problem);
  if (outcome) return outcome;
  auto* place = reinterpret_cast<hipModule_t*>(module);
  outcome = result(cw_owned(hipModuleLoadData(place, image.data), place, cw_kind::module));
  return outcome ? outcome : each_managed_variable(*place, give_memory);
}

CUresult cuModuleUnload(CUmodule module) {
  if (auto error = each_managed_variable(hip_handle(module), take_memory)) return error;
  return result(hipModuleUnload(hip_handle(module)));
}

CUresult cuModuleLoad(CUmodule* module, const char* path) {
  Image image;
  if (auto error = image.read(path)) return error;
  return load_module(module, image, path);
}

CUresult cuModuleLoadData(CUmodule* module, const void* data) {
  Image image(data);
  return load_module(module, image, "cuModuleLoadData");
}

CUresult cuModuleLoadFatBinary(CUmodule* module, const void* data) {
  Image image(data);
  return load_module(module, image, "cuModuleLoadFatBinary");
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* data, unsigned count,
                            CUjit_option* options, void** values) {
  Image image(data);
  JitLogs logs;
  if (auto error = logs.read(count, options, values)) return error;
  return load_module(module, image, "cuModuleLoadDataEx", logs);
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode* mode) {
  return give(mode, CU_MODULE_EAGER_LOADING);
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr* address, size_t* bytes, CUmodule module,
                              const char* name) {
  void* start;
  size_t size;  // Some releases of HIP want both.
  if (auto error = result(hipModuleGetGlobal(&start, &size, hip_handle(module), name))) {
    return error;
  }
  if (ManagedVariable variable;
      size == sizeof(void*) && variable.find(hip_handle(module), name, strlen(name))) {
    start = variable.memory, size = variable.size;
  }
  if (address) *address = CUdeviceptr(start);
  if (bytes) *bytes = size;
  return CUDA_SUCCESS;
}

}  // namespace nv
