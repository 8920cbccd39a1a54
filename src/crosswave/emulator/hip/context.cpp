// HIP's deprecated contexts. As in AMD's runtime, each device has just one.
#include <vector>

#include "device.h"
#include "settings.h"
#include "support.h"

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdeprecated-declarations"

using namespace crosswave;

static auto& context_stack() { return per_thread<std::vector<hipCtx_t>>(); }

static hipCtx_t context_of(int device) { return reinterpret_cast<hipCtx_t>(&device_state(device)); }

static int device_of(hipCtx_t context) {
  for (int device = 0; device < device_count(); device++) {
    if (context == context_of(device)) return device;
  }
  return -1;
}

hipError_t hipCtxPushCurrent(hipCtx_t context) {
  if (device_of(context) < 0) return fail(hipErrorInvalidContext);
  context_stack().push_back(context);
  return hipSetDevice(device_of(context));
}

hipError_t hipCtxPopCurrent(hipCtx_t* context) {
  if (context_stack().empty()) return fail(hipErrorInvalidContext);
  if (context) *context = context_stack().back();
  context_stack().pop_back();
  return hipSuccess;
}

hipError_t hipCtxSetCurrent(hipCtx_t context) {
  if (!context_stack().empty()) context_stack().pop_back();
  return context ? hipCtxPushCurrent(context) : hipSuccess;
}

hipError_t hipCtxCreate(hipCtx_t* context, unsigned flags, hipDevice_t device) {
  if (!context || !is_device(device)) return fail(hipErrorInvalidValue);
  device_state(device).flags = flags;
  return hipCtxPushCurrent(*context = context_of(device));
}

hipError_t hipCtxDestroy(hipCtx_t context) {
  if (device_of(context) < 0) return fail(hipErrorInvalidValue);
  if (!context_stack().empty() && context_stack().back() == context) context_stack().pop_back();
  return hipSuccess;
}

hipError_t hipCtxGetCurrent(hipCtx_t* context) {
  return answer(context, context_of(current_device()));
}

hipError_t hipCtxGetDevice(hipDevice_t* device) { return hipGetDevice(device); }

hipError_t hipDevicePrimaryCtxRetain(hipCtx_t* context, hipDevice_t device) {
  return is_device(device) ? answer(context, context_of(device)) : fail(hipErrorInvalidDevice);
}

hipError_t hipDevicePrimaryCtxRelease(hipDevice_t device) {
  return fail(is_device(device) ? hipSuccess : hipErrorInvalidDevice);
}

// AMD's runtime has none of these either.
hipError_t hipCtxSynchronize() { return fail(hipErrorNotSupported); }
hipError_t hipCtxGetFlags(unsigned*) { return fail(hipErrorNotSupported); }
hipError_t hipCtxGetCacheConfig(hipFuncCache_t*) { return fail(hipErrorNotSupported); }
hipError_t hipCtxSetCacheConfig(hipFuncCache_t) { return fail(hipErrorNotSupported); }

#pragma clang diagnostic pop
