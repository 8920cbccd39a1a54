// The way from the runtime to the driver's functions.

// Our own links bring it where it is needed. Any other program gets it from the shared library.
extern "C" __attribute__((weak, visibility("default"))) int cuGetProcAddress_v2(
    const char* name, void** function, int version, unsigned long flags, int* outcome);

namespace nv {

// The driver gives the flags and the outcomes the same numbers.
cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned version,
                                             unsigned long long flags,
                                             cudaDriverEntryPointQueryResult* outcome) {
  auto* find = cuGetProcAddress_v2;
  if (void* driver = find ? nullptr : dlopen("libcuda.so.1", RTLD_LAZY)) {
    find = (decltype(find))dlsym(driver, "cuGetProcAddress_v2");
  }
  if (!find) {
    return unsupported("cudaGetDriverEntryPoint", "a program without libcuda.so.1",
                       "link with -lcuda, or start it under 'crosswave exec'");
  }
  if (!name || !function || version > unsigned(CUDART_VERSION)) return invalid();
  const int error = find(name, function, (int)version, flags, (int*)outcome);
  return error == cudaErrorSymbolNotFound ? cudaSuccess : result((cudaError_t)error);
}

CW_API cudaError_t cudaGetDriverEntryPointByVersion_ptsz(const char* name, void** function,
                                                         unsigned version, unsigned long long flags,
                                                         cudaDriverEntryPointQueryResult* outcome) {
  flags = flags ?: +cudaEnablePerThreadDefaultStream;
  return cudaGetDriverEntryPointByVersion(name, function, version, flags, outcome);
}

cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult* outcome) {
  return cudaGetDriverEntryPointByVersion(name, function, CUDART_VERSION, flags, outcome);
}

CW_API cudaError_t cudaGetDriverEntryPoint_ptsz(const char* name, void** function,
                                                unsigned long long flags,
                                                cudaDriverEntryPointQueryResult* outcome) {
  return cudaGetDriverEntryPointByVersion_ptsz(name, function, CUDART_VERSION, flags, outcome);
}

}  // namespace nv
