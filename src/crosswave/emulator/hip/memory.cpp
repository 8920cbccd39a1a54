// Allocating and freeing device, pinned and managed memory, and asking what a pointer is.
#include "advice.h"
#include "capture.h"
#include "device.h"
#include "heap.h"
#include "observer.h"
#include "pool.h"
#include "settings.h"
#include "stream.h"

namespace crosswave {
namespace {

constexpr size_t kPitchAlignment = 256;
// Some releases of HIP lack the last one's name. The host's memory serves as every kind.
constexpr unsigned kLastDeviceMemoryKind = 4;
constexpr unsigned kCoherence = hipHostMallocCoherent | hipHostMallocNonCoherent;
constexpr unsigned kPinnedFlags = hipHostMallocPortable | hipHostMallocMapped |
                                  hipHostMallocWriteCombined | hipHostMallocNumaUser | kCoherence;
constexpr unsigned kRegisteredFlags = hipHostRegisterPortable | hipHostRegisterMapped |
                                      hipHostRegisterIoMemory | hipHostRegisterReadOnly;

hipError_t allocate_for_user(void** pointer, size_t size, Memory kind, unsigned flags = 0) {
  if (!pointer) return fail(hipErrorInvalidValue);
  *pointer = nullptr;
  if (hipError_t error = check_unsafe_call()) return error;
  if (kernel_error() || size == 0) return device_status();
  *pointer = heap().allocate(size, kind, current_device(), flags);
  return fail(*pointer ? hipSuccess : hipErrorOutOfMemory);
}

hipError_t free_for_user(void* pointer, Memory kind, Memory other_kind) {
  if (!pointer) return hipSuccess;
  const auto found = heap().find(pointer);
  if (kind == Memory::kDevice && found && found->kind == Memory::kImported &&
      is_stream_ordered(pointer)) {
    return free_in_order(nullptr, pointer);
  }
  if (!found || found->start != pointer || (found->kind != kind && found->kind != other_kind)) {
    if (observer) observer->refused_free(pointer);
    return fail(hipErrorInvalidValue);
  }
  if (hipError_t error = check_unsafe_call()) return error;
  // Queued work may still use it.
  wait_for_device(is_device(found->device) ? found->device : current_device());
  if (is_stream_ordered(pointer)) return free_in_order(nullptr, pointer);
  heap().release(pointer);
  return device_status();
}

bool is_on_host(const Allocation& allocation) {
  return allocation.kind == Memory::kPinned || allocation.kind == Memory::kRegistered;
}

}  // namespace
}  // namespace crosswave

using namespace crosswave;

hipError_t hipMalloc(void** pointer, size_t size) {
  return allocate_for_user(pointer, size, Memory::kDevice);
}

hipError_t hipExtMallocWithFlags(void** pointer, size_t size, unsigned flags) {
  if (flags > kLastDeviceMemoryKind) return fail(hipErrorInvalidValue);
  return allocate_for_user(pointer, size, Memory::kDevice, flags);
}

hipError_t hipMallocManaged(void** pointer, size_t size, unsigned flags) {
  if (!size || (flags != hipMemAttachGlobal && flags != hipMemAttachHost)) {
    return fail(hipErrorInvalidValue);
  }
  if (hipError_t error = allocate_for_user(pointer, size, Memory::kManaged, flags)) return error;
  forget_advice(*pointer);
  return hipSuccess;
}

hipError_t hipHostMalloc(void** pointer, size_t size, unsigned flags) {
  if (flags & ~kPinnedFlags || (flags & kCoherence) == kCoherence)
    return fail(hipErrorInvalidValue);
  return allocate_for_user(pointer, size, Memory::kPinned, flags);
}

hipError_t hipHostAlloc(void** pointer, size_t size, unsigned flags) {
  return hipHostMalloc(pointer, size, flags);
}

hipError_t hipMallocHost(void** pointer, size_t size) { return hipHostMalloc(pointer, size, 0); }

hipError_t hipMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  if (!pitch) return fail(hipErrorInvalidValue);
  *pitch = align_up(width, kPitchAlignment);
  size_t size;
  if (*pitch < width || __builtin_mul_overflow(*pitch, height, &size)) size = SIZE_MAX;
  return hipMalloc(pointer, size);
}

hipError_t hipMemAllocHost(void** pointer, size_t size) { return hipHostMalloc(pointer, size, 0); }

hipError_t hipMemAllocPitch(void** pointer, size_t* pitch, size_t width, size_t height,
                            unsigned element) {
  if (element != 4 && element != 8 && element != 16) return fail(hipErrorInvalidValue);
  return hipMallocPitch(pointer, pitch, width, height);
}

hipError_t hipMalloc3D(hipPitchedPtr* pointer, hipExtent extent) {
  if (!pointer) return fail(hipErrorInvalidValue);
  size_t rows;
  if (__builtin_mul_overflow(extent.height, extent.depth, &rows)) return fail(hipErrorOutOfMemory);
  pointer->xsize = extent.width;
  pointer->ysize = extent.height;
  return hipMallocPitch(&pointer->ptr, &pointer->pitch, extent.width, rows);
}

hipError_t hipFree(void* pointer) {
  return free_for_user(pointer, Memory::kDevice, Memory::kManaged);
}

hipError_t hipHostFree(void* pointer) {
  return free_for_user(pointer, Memory::kPinned, Memory::kPinned);
}

hipError_t hipFreeHost(void* pointer) { return hipHostFree(pointer); }

hipError_t hipHostRegister(void* pointer, size_t size, unsigned flags) {
  if (!pointer || !size || flags & ~kRegisteredFlags) return fail(hipErrorInvalidValue);
  char* start = static_cast<char*>(pointer);
  const bool added = heap().adopt({start, size, Memory::kRegistered, current_device(), flags});
  return fail(added ? hipSuccess : hipErrorHostMemoryAlreadyRegistered);
}

hipError_t hipHostUnregister(void* pointer) {
  if (!pointer) return fail(hipErrorInvalidValue);
  const auto found = heap().find(pointer);
  if (!found || found->kind != Memory::kRegistered) return fail(hipErrorHostMemoryNotRegistered);
  return free_for_user(pointer, Memory::kRegistered, Memory::kRegistered);
}

hipError_t hipHostGetDevicePointer(void** on_device, void* on_host, unsigned flags) {
  const auto found = heap().find(on_host);
  const bool is_mapped = found && (is_on_host(*found) || found->kind == Memory::kManaged);
  return is_mapped && !flags ? answer(on_device, on_host) : fail(hipErrorInvalidValue);
}

hipError_t hipHostGetFlags(unsigned* flags, void* pointer) {
  const auto found = heap().find(pointer);
  return found && is_on_host(*found) ? answer(flags, found->flags) : fail(hipErrorInvalidValue);
}

hipError_t hipMemGetInfo(size_t* free, size_t* total) {
  if (free) *free = heap().free_bytes(current_device());
  if (total) *total = gpu().memory_bytes;
  return hipSuccess;
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t* start, size_t* size, hipDeviceptr_t pointer) {
  const auto found = heap().find(pointer);
  if (!found) return fail(hipErrorNotFound);
  if (start) *start = found->start;
  if (size) *size = found->size;
  return hipSuccess;
}

hipError_t hipMemPtrGetInfo(void* pointer, size_t* size) {
  const auto found = heap().find(pointer);
  return found ? answer(size, found->size) : fail(hipErrorInvalidValue);
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer) {
  if (kIsHip6 && !pointer) return fail(hipErrorInvalidValue);
  const auto found = heap().find(pointer);
  hipPointerAttribute_t result = {};
  result.device = found ? std::max(found->device, 0) : hipInvalidDeviceId;
  if (found) {
    result.isManaged = found->kind == Memory::kManaged;
    result.type = result.isManaged     ? hipMemoryTypeManaged
                  : is_on_host(*found) ? hipMemoryTypeHost
                                       : hipMemoryTypeDevice;
    result.devicePointer = result.hostPointer = const_cast<void*>(pointer);
    result.allocationFlags = found->flags;
    if (result.type == hipMemoryTypeDevice) result.hostPointer = nullptr;
  }
  return answer(attributes, result);
}

hipError_t hipPointerGetAttribute(void* value, hipPointer_attribute attribute, void* pointer) {
  if (attribute != HIP_POINTER_ATTRIBUTE_BUFFER_ID) unsupported("this attribute of a pointer");
  const auto found = heap().find(pointer);
  return found ? answer(static_cast<uint32_t*>(value), found->id) : fail(hipErrorInvalidValue);
}
