#include "copy.h"

#include <algorithm>
#include <cstring>

#include "capture.h"
#include "device.h"
#include "heap.h"
#include "module.h"
#include "observer.h"
#include "virtual_memory.h"

namespace crosswave {
namespace {

char* row_at(const hipPitchedPtr& memory, const hipPos& corner, size_t y = 0, size_t z = 0) {
  const size_t row = (corner.z + z) * memory.ysize + corner.y + y;
  return static_cast<char*>(memory.ptr) + row * memory.pitch + corner.x;
}

bool is_empty(const hipExtent& extent) { return !extent.width || !extent.height || !extent.depth; }

hipError_t check_side(const hipPitchedPtr& memory, const hipPos& corner, const hipExtent& extent) {
  const bool has_rows = extent.height > 1 || extent.depth > 1;
  if (has_rows && extent.width > memory.pitch) return fail(hipErrorInvalidPitchValue);
  const char* first = row_at(memory, corner);
  const size_t size = row_at(memory, corner, extent.height - 1, extent.depth - 1) - first;
  if (touches_closed_memory(first, size + extent.width)) return fail(hipErrorInvalidValue);
  if (heap().is_accessible(first, size + extent.width)) return hipSuccess;
  if (observer) observer->refused_range(first, size + extent.width);
  return fail(hipErrorInvalidValue);
}

Copy flat_copy(void* target, size_t target_pitch, const void* source, size_t source_pitch,
               size_t width, size_t height, hipMemcpyKind kind) {
  Copy copy = {};
  copy.dstPtr = {target, target_pitch, width, height};
  copy.srcPtr = {const_cast<void*>(source), source_pitch, width, height};
  copy.extent = {width, height, 1};
  copy.kind = kind;
  return copy;
}

enum class Return { kWhenDone, kAtOnce };

hipError_t check_return(Return when) {
  if (when == Return::kAtOnce) return hipSuccess;
  return check_no_capture(hipErrorStreamCaptureImplicit, "a synchronous copy or fill");
}

hipError_t check_symbol_kind(hipMemcpyKind kind, hipMemcpyKind with_host) {
  if (kind == with_host || kind == hipMemcpyDeviceToDevice || kind == hipMemcpyDeviceToDeviceNoCU) {
    return hipSuccess;
  }
  return refuse(hipErrorInvalidMemcpyDirection,
                "a copy to or from a symbol must name its direction; hipMemcpyDefault will not do");
}

hipError_t submit_copy(const Copy& copy, hipStream_t stream, Return when) {
  if (hipError_t error = check_return(when)) return error;
  if (hipError_t error = check(copy)) return error;
  if (hipError_t error = submit(stream, copy)) return error;
  // The caller may reuse ordinary host memory as soon as even an asynchronous call returns.
  const bool is_pageable = !heap().find(copy.srcPtr.ptr) || !heap().find(copy.dstPtr.ptr);
  const bool waits = when == Return::kWhenDone || (is_pageable && !is_capturing(stream));
  return waits ? hipStreamSynchronize(stream) : hipSuccess;
}

hipError_t submit_rectangle(const hip_Memcpy2D* p, hipStream_t stream, Return when) {
  if (!p || p->srcMemoryType == hipMemoryTypeArray || p->dstMemoryType == hipMemoryTypeArray) {
    return fail(hipErrorInvalidValue);
  }
  Copy copy = flat_copy(p->dstMemoryType == hipMemoryTypeHost ? p->dstHost : p->dstDevice,
                        p->dstPitch ? p->dstPitch : p->WidthInBytes,
                        p->srcMemoryType == hipMemoryTypeHost ? p->srcHost : p->srcDevice,
                        p->srcPitch ? p->srcPitch : p->WidthInBytes, p->WidthInBytes, p->Height,
                        hipMemcpyDefault);
  copy.srcPos = {p->srcXInBytes, p->srcY, 0};
  copy.dstPos = {p->dstXInBytes, p->dstY, 0};
  return submit_copy(copy, stream, when);
}

hipError_t submit_fill(const Fill& fill, hipStream_t stream, Return when) {
  if (hipError_t error = check_return(when)) return error;
  if (!fill.width && is_capturing(stream)) return fail(hipErrorInvalidValue);
  if (hipError_t error = check(fill)) return error;
  if (hipError_t error = submit(stream, fill)) return error;
  return when == Return::kWhenDone ? hipStreamSynchronize(stream) : hipSuccess;
}

Fill linear_fill(void* target, unsigned value, unsigned element_size, size_t count) {
  return {target, element_size, 1, count * element_size, value, count};
}

}  // namespace

Copy linear_copy(void* target, const void* source, size_t size, hipMemcpyKind kind) {
  return flat_copy(target, size, source, size, size, 1, kind);
}

hipError_t check(const Copy& copy) {
  if (copy.srcArray || copy.dstArray) return fail(hipErrorInvalidValue);
  if (unsigned(copy.kind) > hipMemcpyDefault && copy.kind != hipMemcpyDeviceToDeviceNoCU) {
    return fail(hipErrorInvalidMemcpyDirection);
  }
  if (is_empty(copy.extent)) return hipSuccess;
  if (hipError_t error = check_side(copy.srcPtr, copy.srcPos, copy.extent)) return error;
  return check_side(copy.dstPtr, copy.dstPos, copy.extent);
}

hipError_t check(const Fill& fill) {
  const hipExtent extent = {fill.width * fill.elementSize, fill.height, 1};
  if (fill.elementSize != 1 && fill.elementSize != 2 && fill.elementSize != 4) {
    return fail(hipErrorInvalidValue);
  }
  if (is_empty(extent)) return hipSuccess;
  if (hipError_t error = check_side({fill.dst, fill.pitch, 0, 0}, {}, extent)) return error;
  return fail(heap().find(fill.dst) ? hipSuccess : hipErrorInvalidValue);
}

void perform(const Copy& copy) {
  for (size_t z = 0; z < copy.extent.depth && copy.extent.width; z++) {
    for (size_t y = 0; y < copy.extent.height; y++) {
      char* target = row_at(copy.dstPtr, copy.dstPos, y, z);
      const char* source = row_at(copy.srcPtr, copy.srcPos, y, z);
      if (observer) observer->copies(target, source, copy.extent.width);
      std::memmove(target, source, copy.extent.width);
    }
  }
}

void perform(const Fill& fill) {
  for (size_t y = 0; y < fill.height && fill.width; y++) {
    void* row = static_cast<char*>(fill.dst) + y * fill.pitch;
    if (observer) observer->fills(row, fill.width * fill.elementSize);
    if (fill.elementSize == 1) std::memset(row, fill.value, fill.width);
    if (fill.elementSize == 2) std::fill_n(static_cast<uint16_t*>(row), fill.width, fill.value);
    if (fill.elementSize == 4) std::fill_n(static_cast<uint32_t*>(row), fill.width, fill.value);
  }
}

}  // namespace crosswave

using namespace crosswave;

hipError_t hipMemcpyWithStream(void* to, const void* from, size_t size, hipMemcpyKind kind,
                               hipStream_t stream) {
  if (hipError_t error = hipMemcpyAsync(to, from, size, kind, stream)) return error;
  return is_capturing(stream) ? hipSuccess : hipStreamSynchronize(stream);
}

hipError_t hipMemcpy(void* to, const void* from, size_t size, hipMemcpyKind kind) {
  return submit_copy(linear_copy(to, from, size, kind), nullptr, Return::kWhenDone);
}

hipError_t hipMemcpyAsync(void* to, const void* from, size_t size, hipMemcpyKind kind,
                          hipStream_t stream) {
  return submit_copy(linear_copy(to, from, size, kind), stream, Return::kAtOnce);
}

hipError_t hipMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                       size_t height, hipMemcpyKind kind) {
  const Copy copy = flat_copy(to, to_pitch, from, from_pitch, width, height, kind);
  return submit_copy(copy, nullptr, Return::kWhenDone);
}

hipError_t hipMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                            size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream) {
  const Copy copy = flat_copy(to, to_pitch, from, from_pitch, width, height, kind);
  return submit_copy(copy, stream, Return::kAtOnce);
}

hipError_t hipMemcpy3D(const hipMemcpy3DParms* copy) {
  return copy ? submit_copy(*copy, nullptr, Return::kWhenDone) : fail(hipErrorInvalidValue);
}

hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms* copy, hipStream_t stream) {
  return copy ? submit_copy(*copy, stream, Return::kAtOnce) : fail(hipErrorInvalidValue);
}

hipError_t hipMemcpyParam2D(const hip_Memcpy2D* copy) {
  return submit_rectangle(copy, nullptr, Return::kWhenDone);
}

hipError_t hipMemcpyParam2DAsync(const hip_Memcpy2D* copy, hipStream_t stream) {
  return submit_rectangle(copy, stream, Return::kAtOnce);
}

hipError_t hipDrvMemcpy2DUnaligned(const hip_Memcpy2D* copy) { return hipMemcpyParam2D(copy); }

hipError_t hipMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                              size_t size, hipStream_t stream) {
  if (!is_device(to_device) || !is_device(from_device)) return fail(hipErrorInvalidDevice);
  if (!is_capturing(stream)) return hipMemcpyAsync(to, from, size, hipMemcpyDefault, stream);
  const Copy copy = linear_copy(to, from, size, hipMemcpyDefault);
  if (hipError_t error = check(copy)) return error;
  return submit_uncaptured(stream, copy, "a copy between peers");
}

// AMD's runtime waits for the current device alone.
hipError_t hipMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t size) {
  if (hipError_t error = hipMemcpyPeerAsync(to, to_device, from, from_device, size, nullptr))
    return error;
  return hipStreamSynchronize(nullptr);
}

hipError_t hipMemcpyToSymbol(const void* symbol, const void* from, size_t size, size_t offset,
                             hipMemcpyKind kind) {
  void* to;
  if (hipError_t error = check_symbol_kind(kind, hipMemcpyHostToDevice)) return error;
  if (hipError_t error = symbol_part(&to, symbol, offset, size)) return error;
  return hipMemcpy(to, from, size, kind);
}

hipError_t hipMemcpyToSymbolAsync(const void* symbol, const void* from, size_t size, size_t offset,
                                  hipMemcpyKind kind, hipStream_t stream) {
  void* to;
  if (hipError_t error = check_symbol_kind(kind, hipMemcpyHostToDevice)) return error;
  if (hipError_t error = symbol_part(&to, symbol, offset, size)) return error;
  return hipMemcpyAsync(to, from, size, kind, stream);
}

hipError_t hipMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset,
                               hipMemcpyKind kind) {
  void* from;
  if (hipError_t error = check_symbol_kind(kind, hipMemcpyDeviceToHost)) return error;
  if (hipError_t error = symbol_part(&from, symbol, offset, size)) return error;
  return hipMemcpy(to, from, size, kind);
}

hipError_t hipMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size, size_t offset,
                                    hipMemcpyKind kind, hipStream_t stream) {
  void* from;
  if (hipError_t error = check_symbol_kind(kind, hipMemcpyDeviceToHost)) return error;
  if (hipError_t error = symbol_part(&from, symbol, offset, size)) return error;
  return hipMemcpyAsync(to, from, size, kind, stream);
}

// HIP 7 made a source constant that HIP 6 leaves plain.
using HostSource = std::conditional_t<HIP_VERSION_MAJOR >= 7, const void*, void*>;

#define DIRECTED_COPY(name, Source)                                                \
  hipError_t name(void* to, Source from, size_t size) {                            \
    return hipMemcpy(to, from, size, hipMemcpyDefault);                            \
  }                                                                                \
  hipError_t name##Async(void* to, Source from, size_t size, hipStream_t stream) { \
    return hipMemcpyAsync(to, from, size, hipMemcpyDefault, stream);               \
  }
DIRECTED_COPY(hipMemcpyHtoD, HostSource)
DIRECTED_COPY(hipMemcpyDtoH, void*)
DIRECTED_COPY(hipMemcpyDtoD, void*)
#undef DIRECTED_COPY

#define LINEAR_FILL(name, Value, element_size)                                                   \
  hipError_t name(void* to, Value value, size_t count) {                                         \
    return submit_fill(linear_fill(to, value, element_size, count), nullptr, Return::kWhenDone); \
  }                                                                                              \
  hipError_t name##Async(void* to, Value value, size_t count, hipStream_t stream) {              \
    return submit_fill(linear_fill(to, value, element_size, count), stream, Return::kAtOnce);    \
  }
LINEAR_FILL(hipMemset, int, 1)
LINEAR_FILL(hipMemsetD8, unsigned char, 1)
LINEAR_FILL(hipMemsetD16, unsigned short, 2)
LINEAR_FILL(hipMemsetD32, int, 4)
#undef LINEAR_FILL

hipError_t hipMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                            hipStream_t stream) {
  return submit_fill({to, 1, height, pitch, unsigned(value), width}, stream, Return::kAtOnce);
}

hipError_t hipMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return submit_fill({to, 1, height, pitch, unsigned(value), width}, nullptr, Return::kWhenDone);
}

hipError_t hipMemset3DAsync(hipPitchedPtr to, int value, hipExtent extent, hipStream_t stream) {
  hipError_t error = hipSuccess;
  for (size_t z = 0; z < extent.depth && !error; z++) {
    error = hipMemset2DAsync(row_at(to, {}, 0, z), to.pitch, value, extent.width, extent.height,
                             stream);
  }
  return error;
}

hipError_t hipMemset3D(hipPitchedPtr to, int value, hipExtent extent) {
  if (hipError_t error = check_return(Return::kWhenDone)) return error;
  if (hipError_t error = hipMemset3DAsync(to, value, extent, nullptr)) return error;
  return hipStreamSynchronize(nullptr);
}
