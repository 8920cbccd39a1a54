// Passes a call on to the function of the same name in RCCL.
#pragma once

namespace nv {

// Its symbols stay out of the program's sight, where they would compete with ours.
static void* open_rccl() {
  void* library = dlopen("librccl.so.1", RTLD_NOW);
  // The front that `crosswave run` puts in the place of a missing RCCL would stop the program.
  const bool is_front = library && dlsym(library, "cw_is_front");
  if (is_front) library = nullptr;
  for (const char* rocm : (const char*[]){secure_getenv("ROCM_PATH"), "/opt/rocm"}) {
    char path[PATH_MAX];
    if (library || !rocm) continue;
    snprintf(path, sizeof path, "%s/lib/librccl.so.1", rocm);
    if (access(path, F_OK) == 0) library = dlopen(path, RTLD_NOW);
  }
  if (!library) {
    fprintf(stderr,
            "crosswave: NCCL needs AMD's RCCL: %s\n  hint: install ROCm's package rccl, and set "
            "ROCM_PATH or put its folder on LD_LIBRARY_PATH\n",
            is_front ? "it is not installed" : dlerror());
  }
  return library;
}

// Null if RCCL is missing, or is too old to have the function.
template <auto ours>
decltype(ours) in_rccl(const char* name) {
  static void* kept;
  static char is_told;
  void* found = __atomic_load_n(&kept, __ATOMIC_ACQUIRE);
  if (void* const library = found ? nullptr : open_rccl()) {
    __atomic_store_n(&kept, found = dlsym(library, name), __ATOMIC_RELEASE);
    if (!found) tell_unsupported(is_told, name, "install a later RCCL, as this one lacks it");
  }
  return (decltype(ours))found;
}

template <class T>
T for_rccl(T value) {
  return value;
}
static inline cudaStream_t for_rccl(cudaStream_t stream) {
  return (cudaStream_t)hip_stream(stream);
}

template <auto ours, class... Arguments>
Status forward(const char* name, Arguments... arguments) {
  const auto theirs = in_rccl<ours>(name);
  return theirs ? theirs(for_rccl(arguments)...) : ncclSystemError;
}

}  // namespace nv
