// Making, choosing and destroying contexts. Their state is in mends/with_contexts.h.
namespace nv {

static hipError_t release(const cw_possession& possession) {
  void* const handle = possession.handle;
  switch (possession.kind) {
      // clang-format off
    case cw_kind::memory: return hipFree(handle);
    case cw_kind::host_memory: return hipHostFree(handle);
    case cw_kind::array: return cwFreeArray(hipArray_t(handle));
    case cw_kind::mipmap: return cwFreeMipmappedArray(hipMipmappedArray_t(handle));
    case cw_kind::stream: return cwStreamDestroy(hipStream_t(handle));
    case cw_kind::event: return hipEventDestroy(hipEvent_t(handle));
    case cw_kind::module: return hipModuleUnload(hipModule_t(handle));
      // clang-format on
  }
  return hipSuccess;
}

// Failures are passed over: a program destroys a context to be rid of one that has failed.
static hipError_t release_possessions(const cw_context* context) {
  cw_possession* next =
      cw_take_possessions([&](const cw_possession& each) { return each.owner == context; });
  if (next) (void)hipDeviceSynchronize();
  while (cw_possession* each = next) {
    next = each->next;
    (void)release(*each);
    free(each);
  }
  return hipSuccess;
}

static CUresult set_flags(cw_context* context, unsigned flags) {
  if (flags & ~CU_CTX_FLAGS_MASK) return invalid();
  const auto set = [&] { return hipSetDeviceFlags(flags & hipDeviceScheduleMask); };
  if (auto error = on_device(context->device, set)) return error;
  context->flags = flags;
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent_v2(CUcontext handle) {
  cw_context* context = context_of(handle);
  int before;
  if (auto error = check_context(context)) return error;
  if (auto error = result(hipGetDevice(&before))) return error;
  if (hipSetDevice(context->device) != hipSuccess) return CUDA_ERROR_INVALID_CONTEXT;
  auto* entry = static_cast<cw_stacked_context*>(malloc(sizeof(cw_stacked_context)));
  if (!entry) return CUDA_ERROR_OUT_OF_MEMORY;
  *entry = {context, before, cw_context_stack()->top};
  cw_context_stack()->top = entry;
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent_v2(CUcontext* popped) {
  cw_context* context = current_context();
  if (popped) *popped = bits<CUcontext>(context);
  if (!context) return CUDA_ERROR_INVALID_CONTEXT;
  cw_stacked_context* entry = cw_context_stack()->top;
  cw_context_stack()->top = entry ? entry->below : nullptr;
  *cw_lacks_context() = 1;
  const CUresult outcome = entry ? result(hipSetDevice(entry->device_before)) : CUDA_SUCCESS;
  free(entry);
  return outcome;
}

CUresult cuCtxSetCurrent(CUcontext handle) {
  if (auto error = handle ? check_context(context_of(handle)) : CUDA_SUCCESS) return error;
  if (auto error = cw_context_stack()->top ? cuCtxPopCurrent_v2(nullptr) : CUDA_SUCCESS) {
    return error;
  }
  *cw_lacks_context() = 1;
  return handle ? cuCtxPushCurrent_v2(handle) : CUDA_SUCCESS;
}

CUresult cuCtxCreate_v2(CUcontext* handle, unsigned flags, CUdevice device) {
  if (!handle || flags & ~CU_CTX_FLAGS_MASK) return invalid();
  if (auto error = check_device(device)) return error;
  auto* context = static_cast<cw_context*>(malloc(sizeof(cw_context)));
  if (!context) return CUDA_ERROR_OUT_OF_MEMORY;
  *context = {device, 1, flags, true, false};
  *handle = bits<CUcontext>(context);
  if (auto error = set_flags(context, flags)) return error;
  return cuCtxPushCurrent_v2(*handle);
}

CUresult cuCtxCreate_v3(CUcontext* handle, CUexecAffinityParam* limits, int count, unsigned flags,
                        CUdevice device) {
  if (limits && count) return CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY;
  return cuCtxCreate_v2(handle, flags, device);
}

CUresult cuCtxCreate_v4(CUcontext* handle, CUctxCreateParams* wishes, unsigned flags,
                        CUdevice device) {
  if (!wishes) return cuCtxCreate_v2(handle, flags, device);
  if (wishes->cigParams) {
    return unsupported("cuCtxCreate", "a context inside a graphics queue", "leave cigParams null");
  }
  return cuCtxCreate_v3(handle, wishes->execAffinityParams, wishes->numExecAffinityParams, flags,
                        device);
}

CUresult cuCtxDestroy_v2(CUcontext handle) {
  cw_context* context = context_of(handle);
  if (!context) return invalid();
  if (!context->is_created || __atomic_exchange_n(&context->is_destroyed, true, __ATOMIC_RELAXED)) {
    return CUDA_ERROR_INVALID_CONTEXT;
  }
  const CUresult outcome = on_device(context->device, [&] { return release_possessions(context); });
  const cw_stacked_context* top = cw_context_stack()->top;
  return !outcome && top && top->context == context ? cuCtxPopCurrent_v2(nullptr) : outcome;
}

CUresult cuCtxAttach(CUcontext* handle, unsigned flags) {
  if (!handle || flags) return invalid();
  if (auto error = need_context()) return error;
  __atomic_add_fetch(&current_context()->uses, 1, __ATOMIC_RELAXED);
  return cuCtxGetCurrent(handle);
}

CUresult cuCtxDetach(CUcontext handle) {
  cw_context* context = context_of(handle);
  if (auto error = check_context(context)) return error;
  if (!context->is_created) return cuDevicePrimaryCtxRelease_v2(context->device);
  const bool is_last = __atomic_sub_fetch(&context->uses, 1, __ATOMIC_RELAXED) == 0;
  return is_last ? cuCtxDestroy_v2(handle) : CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext* handle) { return give(handle, current_context()); }

CUresult cuCtxGetDevice(CUdevice* device) {
  if (auto error = need_context()) return error;
  return give(device, current_context()->device);
}

CUresult cuCtxGetDevice_v2(CUdevice* device, CUcontext handle) {
  const cw_context* context = handle ? context_of(handle) : current_context();
  if (auto error = check_context(context)) return error;
  return give(device, context->device);
}

CUresult cuCtxGetFlags(unsigned* flags) {
  if (auto error = need_context()) return error;
  return give(flags, current_context()->flags);
}

CUresult cuCtxSetFlags(unsigned flags) {
  if (auto error = need_context()) return error;
  return set_flags(current_context(), flags);
}

// No two contexts ever have one address.
CUresult cuCtxGetId(CUcontext handle, unsigned long long* id) {
  const cw_context* context = handle ? context_of(handle) : current_context();
  if (auto error = check_context(context)) return error;
  return give(id, context);
}

// The number is that of CUDA 3.2, in which contexts last changed.
CUresult cuCtxGetApiVersion(CUcontext handle, unsigned* version) {
  if (check_context(handle ? context_of(handle) : current_context())) {
    return CUDA_ERROR_INVALID_CONTEXT;
  }
  return give(version, 3020);
}

CUresult cuCtxSynchronize() {
  if (auto error = need_context()) return error;
  return result(hipDeviceSynchronize());
}

CUresult cuCtxSynchronize_v2(CUcontext handle) {
  CUdevice device;
  if (auto error = cuCtxGetDevice_v2(&device, handle)) return error;
  return on_device(device, [] { return hipDeviceSynchronize(); });
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  if (!peer) return CUDA_ERROR_INVALID_CONTEXT;
  return result(hipDeviceEnablePeerAccess(context_of(peer)->device, flags));
}

CUresult cuCtxDisablePeerAccess(CUcontext peer) {
  if (!peer) return CUDA_ERROR_INVALID_CONTEXT;
  return result(hipDeviceDisablePeerAccess(context_of(peer)->device));
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* handle, CUdevice device) {
  if (auto error = check_device(device)) return error;
  if (auto error = give(handle, cw_primary_context(device))) return error;
  __atomic_add_fetch(&cw_primary_context(device)->uses, 1, __ATOMIC_RELAXED);
  return CUDA_SUCCESS;
}

// The last release resets nothing: the runtime API may use the device too.
CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
  if (auto error = check_device(device)) return error;
  int* uses = &cw_primary_context(device)->uses;
  if (__atomic_fetch_sub(uses, 1, __ATOMIC_RELAXED) > 0) return CUDA_SUCCESS;
  __atomic_add_fetch(uses, 1, __ATOMIC_RELAXED);
  return CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice device) {
  return on_device(device, [] { return hipDeviceReset(); });
}

CUresult cuDevicePrimaryCtxSetFlags_v2(CUdevice device, unsigned flags) {
  if (auto error = check_device(device)) return error;
  return set_flags(cw_primary_context(device), flags);
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* is_active) {
  if (auto error = check_device(device)) return error;
  if (auto error = give(flags, cw_primary_context(device)->flags)) return error;
  return give(is_active, cw_primary_context(device)->uses > 0);
}

}  // namespace nv
