// The calls on batches of memory, for the runtime and the driver, whose structs have the same
// fields.
#pragma once

namespace nv {

enum { kInStreamOrder = 1, kDuringTheCall, kInAnyOrder };

// Each of `kinds` settings holds from its index in `starts` up to the next one's.
static bool covers_batch(size_t count, const void* settings, const size_t* starts, size_t kinds) {
  if (!count || !settings || !starts || !kinds || starts[0] != 0) return false;
  for (size_t at = 1; at < kinds; at++) {
    if (starts[at] <= starts[at - 1] || starts[at] >= count) return false;
  }
  return true;
}

template <class Setting, class Step>
static Status for_batch(size_t count, const Setting* settings, const size_t* starts, size_t kinds,
                        size_t* failed, Step step) {
  if (failed) *failed = ~size_t(0);
  if (!covers_batch(count, settings, starts, kinds)) return invalid();
  for (size_t at = 0, kind = 0; at < count; at++) {
    if (kind + 1 < kinds && starts[kind + 1] == at) kind++;
    if (auto error = step(at, settings[kind])) {
      if (failed) *failed = at;
      return error;
    }
  }
  return Status();
}

static bool is_order(int order) { return order >= kInStreamOrder && order <= kInAnyOrder; }

// A source that is read during the call may be gone once it returns.
template <class To, class From, class Attributes>
static Status copy_batch(const To* to, const From* from, const size_t* sizes, size_t count,
                         const Attributes* attributes, const size_t* starts, size_t kinds,
                         size_t* failed, hipStream_t stream) {
  bool must_wait = false;
  const auto copy = [&](size_t at, const Attributes& how) {
    if (!is_order(how.srcAccessOrder)) return invalid();
    must_wait |= int(how.srcAccessOrder) == kDuringTheCall;
    return result(
        hipMemcpyAsync((void*)to[at], (const void*)from[at], sizes[at], hipMemcpyDefault, stream));
  };
  const Status status =
      for_batch(to && from && sizes ? count : 0, attributes, starts, kinds, failed, copy);
  const Status waited = must_wait ? result(hipStreamSynchronize(stream)) : Status();
  return status ? status : waited;
}

enum { kPointerOperand = 1, kArrayOperand };

template <class Operand>
static size_t element_bytes(const Operand& operand) {
  hipChannelFormatDesc format;
  if (int(operand.type) != kArrayOperand ||
      cwGetChannelDesc(&format, (hipArray_t)operand.op.array.array) != hipSuccess) {
    return 0;
  }
  return size_t(format.x + format.y + format.z + format.w) / 8;
}

template <class Operand>
static bool lower_operand(const Operand& operand, hipExtent extent, size_t element,
                          hipArray_t& array, hipPos& corner, hipPitchedPtr& memory) {
  if (int(operand.type) == kArrayOperand) {
    const auto& offset = operand.op.array.offset;
    array = (hipArray_t)operand.op.array.array;
    corner = make_hipPos(offset.x, offset.y, offset.z);
    return element_bytes(operand) == element;
  }
  const size_t width = operand.op.ptr.rowLength ?: extent.width;
  const size_t height = operand.op.ptr.layerHeight ?: extent.height;
  memory = make_hipPitchedPtr((void*)operand.op.ptr.ptr, width * element, width, height);
  return int(operand.type) == kPointerOperand && width >= extent.width && height >= extent.height;
}

// Lengths count the elements of the array, or bytes if a copy has none.
template <class Copy>
static Status copy_boxes(size_t count, const Copy* copies, size_t* failed, unsigned long long flags,
                         hipStream_t stream) {
  bool must_wait = false;
  const auto copy = [&](size_t at, const Copy&) {
    const Copy& box = copies[at];
    const size_t element = element_bytes(box.src) ?: element_bytes(box.dst) ?: 1;
    hipMemcpy3DParms hips = {};
    hips.kind = hipMemcpyDefault;
    hips.extent = make_hipExtent(box.extent.width, box.extent.height, box.extent.depth);
    if (!is_order(box.srcAccessOrder) || !box.extent.width || !box.extent.height ||
        !box.extent.depth ||
        !lower_operand(box.src, hips.extent, element, hips.srcArray, hips.srcPos, hips.srcPtr) ||
        !lower_operand(box.dst, hips.extent, element, hips.dstArray, hips.dstPos, hips.dstPtr)) {
      return invalid();
    }
    must_wait |= int(box.srcAccessOrder) == kDuringTheCall;
    return result(cwMemcpy3DAsync(&hips, stream));
  };
  const size_t start = 0;
  const Status status = for_batch(flags ? 0 : count, copies, &start, 1, failed, copy);
  const Status waited = must_wait ? result(hipStreamSynchronize(stream)) : Status();
  return status ? status : waited;
}

// What is discarded has any content afterwards, so it may keep that which it had.
template <class Pointer>
static Status discard_batch(const Pointer* ranges, const size_t* sizes, size_t count,
                            unsigned long long flags) {
  if (!ranges || !sizes || !count || flags) return invalid();
  for (size_t at = 0; at < count; at++) {
    hipPointerAttribute_t found;
    if (hipPointerGetAttributes(&found, (void*)ranges[at]) != hipSuccess || !found.isManaged)
      return invalid();
  }
  return Status();
}

template <class Location>
static Status check_pool_place(const Location* place, int type) {
  if (!place || !type) return invalid();
  if (int(place->type) == hipMemLocationTypeDevice && type == hipMemAllocationTypePinned)
    return Status();
  return unsupported("memory pools", "a pool of host or managed memory",
                     "allocate that without a pool");
}

}  // namespace nv
