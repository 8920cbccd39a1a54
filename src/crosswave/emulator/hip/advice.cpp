#include "advice.h"

#include <algorithm>
#include <map>
#include <set>

#include "device.h"
#include "heap.h"
#include "stream.h"

namespace crosswave {
namespace {

struct Advice {
  bool is_read_mostly = false;
  hipMemRangeCoherencyMode coherency = hipMemRangeCoherencyModeFineGrain;
  int preferred = hipInvalidDeviceId, prefetched_to = hipInvalidDeviceId;
  std::set<int> accessed_by = {};
};

// By the offset from which each holds, up to the next.
using Stretches = std::map<size_t, Advice>;

struct Advised {
  std::mutex mutex;
  std::map<const void*, Stretches> allocations;
};

bool is_processor(int device) { return device == hipCpuDeviceId || is_device(device); }

// Calls `visit` with the advice for each part of the range, which grows to whole pages.
hipError_t each_advice(const void* pointer, size_t size, auto visit) {
  const auto found = heap().find(pointer);
  if (!found || found->kind != Memory::kManaged || !size || !found->holds(pointer, size)) {
    return fail(hipErrorInvalidValue);
  }
  Advised& advised = lasting<Advised>();
  std::lock_guard lock(advised.mutex);
  Stretches& stretches = advised.allocations[found->start];
  stretches.try_emplace(0);
  const auto cut_at = [&](size_t offset) {
    return stretches.try_emplace(offset, std::prev(stretches.upper_bound(offset))->second).first;
  };
  const size_t offset = static_cast<const char*>(pointer) - found->start;
  const auto end = cut_at(align_up(offset + size, kPage));
  for (auto at = cut_at(offset / kPage * kPage); at != end; ++at) visit(at->second);
  return hipSuccess;
}

// What all parts have in common. A location on which they differ is none.
hipError_t common_advice(Advice* common, const void* pointer, size_t size) {
  return each_advice(pointer, size, [&, is_first = true](const Advice& part) mutable {
    if (std::exchange(is_first, false)) *common = part;
    common->is_read_mostly &= part.is_read_mostly;
    if (common->preferred != part.preferred) common->preferred = hipInvalidDeviceId;
    if (common->prefetched_to != part.prefetched_to) common->prefetched_to = hipInvalidDeviceId;
    if (common->coherency != part.coherency)
      common->coherency = hipMemRangeCoherencyModeIndeterminate;
    std::erase_if(common->accessed_by,
                  [&](int device) { return !part.accessed_by.contains(device); });
  });
}

}  // namespace

void forget_advice(const void* start) {
  Advised& advised = lasting<Advised>();
  std::lock_guard lock(advised.mutex);
  advised.allocations.erase(start);
}

}  // namespace crosswave

using namespace crosswave;

hipError_t hipMemPrefetchAsync(const void* pointer, size_t size, int device, hipStream_t stream) {
  if (!find_stream(stream)) return fail(hipErrorInvalidHandle);
  if (!is_processor(device)) return fail(hipErrorInvalidDevice);
  return each_advice(pointer, size, [=](Advice& part) { part.prefetched_to = device; });
}

hipError_t hipMemAdvise(const void* pointer, size_t size, hipMemoryAdvise advice, int device) {
  const auto change = [&](auto how) { return each_advice(pointer, size, how); };
  const auto change_for_device = [&](auto how) {
    return is_processor(device) ? change(how) : fail(hipErrorInvalidDevice);
  };
  // CUDA lacks these two, and AMD's runtime takes them for memory that is not managed too.
  if (advice == hipMemAdviseSetCoarseGrain || advice == hipMemAdviseUnsetCoarseGrain) {
    const auto found = heap().find(pointer);
    if (found && found->kind != Memory::kManaged && size && found->holds(pointer, size)) {
      return hipSuccess;
    }
  }
  switch (advice) {
    case hipMemAdviseSetReadMostly:
      return change([](Advice& part) { part.is_read_mostly = true; });
    case hipMemAdviseUnsetReadMostly:
      return change([](Advice& part) { part.is_read_mostly = false; });
    case hipMemAdviseSetPreferredLocation:
      return change_for_device([=](Advice& part) { part.preferred = device; });
    case hipMemAdviseUnsetPreferredLocation:
      return change([](Advice& part) { part.preferred = hipInvalidDeviceId; });
    case hipMemAdviseSetAccessedBy:
      return change_for_device([=](Advice& part) { part.accessed_by.insert(device); });
    case hipMemAdviseUnsetAccessedBy:
      return change_for_device([=](Advice& part) { part.accessed_by.erase(device); });
    case hipMemAdviseSetCoarseGrain:
      return change([](Advice& part) { part.coherency = hipMemRangeCoherencyModeCoarseGrain; });
    case hipMemAdviseUnsetCoarseGrain:
      return change([](Advice& part) { part.coherency = hipMemRangeCoherencyModeFineGrain; });
    default:
      return fail(hipErrorInvalidValue);
  }
}

hipError_t hipMemRangeGetAttribute(void* data, size_t data_size, hipMemRangeAttribute attribute,
                                   const void* pointer, size_t size) {
  int* const words = static_cast<int*>(data);
  const size_t count = data_size / sizeof(int);
  const bool is_list = attribute == hipMemRangeAttributeAccessedBy;
  if (!data || !count || data_size % sizeof(int) || (count > 1 && !is_list)) {
    return fail(hipErrorInvalidValue);
  }
  Advice advice;
  if (hipError_t error = common_advice(&advice, pointer, size)) return error;
  switch (attribute) {
    case hipMemRangeAttributeReadMostly:
      return answer(words, advice.is_read_mostly);
    case hipMemRangeAttributePreferredLocation:
      return answer(words, advice.preferred);
    case hipMemRangeAttributeLastPrefetchLocation:
      return answer(words, advice.prefetched_to);
    case hipMemRangeAttributeCoherencyMode:
      return answer(words, advice.coherency);
    case hipMemRangeAttributeAccessedBy:
      std::fill_n(words, count, hipInvalidDeviceId);
      std::copy_n(advice.accessed_by.begin(), std::min(count, advice.accessed_by.size()), words);
      return hipSuccess;
    default:
      return fail(hipErrorInvalidValue);
  }
}

hipError_t hipMemRangeGetAttributes(void** data, size_t* data_sizes,
                                    hipMemRangeAttribute* attributes, size_t count,
                                    const void* pointer, size_t size) {
  hipError_t error = data && data_sizes && attributes && count ? hipSuccess : hipErrorInvalidValue;
  for (size_t i = 0; i < count && !error; i++) {
    error = hipMemRangeGetAttribute(data[i], data_sizes[i], attributes[i], pointer, size);
  }
  return fail(error);
}

// The host and the devices may use managed memory at the same time, so attaching it changes
// nothing.
hipError_t hipStreamAttachMemAsync(hipStream_t handle, void* pointer, size_t size, unsigned flags) {
  const auto stream = find_stream(handle);
  if (!stream) return fail(hipErrorInvalidHandle);
  const auto found = heap().find(pointer);
  const bool is_whole = found && found->kind == Memory::kManaged && (!size || size == found->size);
  const bool is_known = flags == hipMemAttachGlobal || flags == hipMemAttachHost ||
                        (flags == hipMemAttachSingle && !stream->is_legacy);
  return fail(is_whole && is_known ? hipSuccess : hipErrorInvalidValue);
}
