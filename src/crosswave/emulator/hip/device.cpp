// Choosing, configuring and resetting devices.
#include "device.h"

#include <bit>

#include "capture.h"
#include "heap.h"
#include "module.h"
#include "pool.h"
#include "settings.h"
#include "stream.h"

namespace crosswave {

static thread_local int chosen_device = 0;

bool is_device(int ordinal) { return ordinal >= 0 && ordinal < device_count(); }
int current_device() { return chosen_device; }

Device& device_state(int ordinal) {
  static Device* const devices = [] {
    Device* made = new Device[kMostDevices];
    for (int n = 0; n < kMostDevices; n++) {
      made[n].access = std::make_shared<Grants>(n, "cudaDeviceEnablePeerAccess");
    }
    return made;
  }();
  return devices[ordinal];
}

static Device& this_device() { return device_state(chosen_device); }

// Returns whether the device had it before.
static bool set_peer_access(int device, int owner, bool is_enabled) {
  const auto flags = is_enabled ? hipMemAccessFlagsProtReadWrite : hipMemAccessFlagsProtNone;
  return device_state(owner).access->of_device[device].exchange(flags);
}

}  // namespace crosswave

using namespace crosswave;

hipError_t hipInit(unsigned flags) { return fail(flags ? hipErrorInvalidValue : hipSuccess); }
hipError_t hipDriverGetVersion(int* version) { return answer(version, HIP_VERSION); }
hipError_t hipRuntimeGetVersion(int* version) { return answer(version, HIP_VERSION); }
hipError_t hipGetDeviceCount(int* count) { return answer(count, device_count()); }
hipError_t hipGetDevice(int* device) { return answer(device, chosen_device); }
hipError_t hipProfilerStart() { return fail(hipErrorNotSupported); }
hipError_t hipProfilerStop() { return fail(hipErrorNotSupported); }

hipError_t hipSetDevice(int device) {
  if (!is_device(device)) return fail(hipErrorInvalidDevice);
  chosen_device = device;
  return hipSuccess;
}

hipError_t hipDeviceGet(hipDevice_t* device, int ordinal) {
  return is_device(ordinal) ? answer(device, ordinal) : fail(hipErrorInvalidDevice);
}

hipError_t hipChooseDevice(int* device, const hipDeviceProp_t* wanted) {
  return wanted ? answer(device, 0) : fail(hipErrorInvalidValue);
}

hipError_t hipSetValidDevices(int*, int) { return fail(hipErrorNotSupported); }

hipError_t hipDeviceSynchronize() {
  constexpr hipError_t kRefusal = hipErrorStreamCaptureUnsupported;
  if (hipError_t error = check_no_capture(kRefusal, "waiting for the device")) return error;
  wait_for_device(chosen_device);
  return device_status();
}

hipError_t hipDeviceReset() {
  wait_for_device(chosen_device);
  reset_modules(chosen_device);
  forget_pooled_memory(chosen_device);
  heap().release_all(chosen_device);
  for (int peer = 0; peer < device_count(); peer++) {
    if (peer == chosen_device) continue;
    set_peer_access(chosen_device, peer, false);
    set_peer_access(peer, chosen_device, false);
  }
  this_device().limits.reset();
  this_device().cache_config = hipFuncCachePreferNone;
  set_kernel_error(hipSuccess);
  return hipSuccess;
}

hipError_t hipGetDeviceFlags(unsigned* flags) { return answer(flags, this_device().flags); }

hipError_t hipSetDeviceFlags(unsigned flags) {
  constexpr unsigned kKnown = hipDeviceScheduleMask | hipDeviceMapHost | hipDeviceLmemResizeToMax;
  if (flags & ~kKnown || std::popcount(flags & hipDeviceScheduleMask) > 1) {
    return fail(hipErrorInvalidValue);
  }
  this_device().flags = flags;
  return hipSuccess;
}

hipError_t hipDeviceGetCacheConfig(hipFuncCache_t* config) {
  return answer(config, this_device().cache_config);
}

hipError_t hipDeviceSetCacheConfig(hipFuncCache_t config) {
  if (unsigned(config) > hipFuncCachePreferEqual) return fail(hipErrorInvalidValue);
  this_device().cache_config = config;
  return hipSuccess;
}

// AMD GPUs have one bank size.
hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig config) {
  return fail(unsigned(config) > hipSharedMemBankSizeEightByte ? hipErrorInvalidValue : hipSuccess);
}

hipError_t hipDeviceGetSharedMemConfig(hipSharedMemConfig* config) {
  return answer(config, hipSharedMemBankSizeFourByte);
}

hipError_t hipDeviceCanAccessPeer(int* can, int device, int peer) {
  if (!is_device(device) || !is_device(peer)) return fail(hipErrorInvalidDevice);
  return answer(can, device != peer);
}

hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags) {
  if (flags) return fail(hipErrorInvalidValue);
  if (!is_device(peer) || peer == chosen_device) return fail(hipErrorInvalidDevice);
  const bool was_enabled = set_peer_access(chosen_device, peer, true);
  return fail(was_enabled ? hipErrorPeerAccessAlreadyEnabled : hipSuccess);
}

hipError_t hipDeviceDisablePeerAccess(int peer) {
  if (!is_device(peer) || peer == chosen_device) return fail(hipErrorInvalidDevice);
  const bool was_enabled = set_peer_access(chosen_device, peer, false);
  return fail(was_enabled ? hipSuccess : hipErrorPeerAccessNotEnabled);
}

hipError_t hipDeviceGetP2PAttribute(int* value, hipDeviceP2PAttr attribute, int from, int to) {
  if (!is_device(from) || !is_device(to) || from == to) return fail(hipErrorInvalidDevice);
  if (unsigned(attribute) > hipDevP2PAttrHipArrayAccessSupported) return fail(hipErrorInvalidValue);
  return answer(value, attribute != hipDevP2PAttrPerformanceRank);
}
