// Kernels that ask for more shared memory than the GPU has, as those tuned for NVIDIA's often do.
// One that has been allowed so much, by its attribute, spills it to global memory. See twins.h.
#pragma once

#include "images.h"

namespace cw_mends {

// That of capability 8.0, which has the most of those that we implement.
constexpr size_t kMostSpilledBytes = 163 << 10;

static inline size_t most_shared_bytes() {
  int device, most;
  const bool is_known =
      !hipGetDevice(&device) &&
      !hipDeviceGetAttribute(&most, hipDeviceAttributeMaxSharedMemoryPerBlock, device);
  return is_known ? size_t(most) : SIZE_MAX;
}

// `kernel` is a stub or a hipFunction_t. A loop of such launches is told of once.
static inline void tell_of_shared_bytes(const void* kernel, size_t fixed, size_t dynamic) {
  static std::atomic<size_t> last_told;
  if (last_told.exchange(size_t(kernel) + dynamic) == size_t(kernel) + dynamic) return;
  const Name* name;
  (void)prepare(kernel, &name);
  const char* symbol = name ? name->symbol : origin_of(kernel).symbol;
  fprintf(stderr,
          "crosswave: %s asks for %zu bytes of shared memory, of which %zu are dynamic, and this "
          "GPU gives a block %zu; use smaller tiles, or raise the kernel's "
          "MaxDynamicSharedMemorySize, up to %zu\n",
          symbol ? symbol : "a kernel", fixed + dynamic, dynamic, most_shared_bytes(),
          kMostSpilledBytes);
}

// AMD's runtime checks the dynamic part alone, and aborts when the GPU refuses the sum. So it is
// shown the sum, if that is too much. It refuses that in silence, and the emulator with the reason.
static inline size_t checked_shared_bytes(const void* kernel, size_t fixed, size_t dynamic) {
  const size_t most = most_shared_bytes();
  if (dynamic <= most && fixed + dynamic <= most) return dynamic;
  if (!is_emulated()) tell_of_shared_bytes(kernel, fixed, dynamic);
  return dynamic > most ? dynamic : fixed + dynamic;
}

static inline size_t checked_shared_bytes(const void* stub, size_t dynamic) {
  hipFuncAttributes needs;
  if (!dynamic || hipFuncGetAttributes(&needs, stub)) return dynamic;
  if (dynamic <= size_t(needs.maxDynamicSharedSizeBytes)) return dynamic;
  return checked_shared_bytes(stub, needs.sharedSizeBytes, dynamic);
}

static inline size_t checked_shared_bytes(hipFunction_t function, size_t dynamic) {
  int fixed;
  if (!dynamic || hipFuncGetAttribute(&fixed, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function)) {
    return dynamic;
  }
  return checked_shared_bytes(function, fixed, dynamic);
}

// A kernel may have `bytes` of dynamic shared memory, where the GPU has `room` for less.
struct Allowance {
  Subject subject;
  size_t bytes, room;
  Allowance* next;

  bool spills(size_t dynamic) const { return room < dynamic && dynamic <= bytes; }

  // A block that spills has a compute unit to itself.
  size_t occupied(size_t dynamic) const { return spills(dynamic) ? room : dynamic; }
};

struct Allowances {
  pthread_mutex_t mutex;
  Allowance* first;
  std::atomic<bool> has_had_any;
};
CW_PROCESS_STATE(Allowances, cw_allowances)

// All zero if it has none.
static inline Allowance allowance_of(const void* kernel) {
  Subject subject;
  if (!cw_allowances()->has_had_any || find_subject(kernel, &subject)) return {};
  const Lock lock(cw_allowances()->mutex);
  const Allowance* found = cw_allowances()->first;
  while (found && !found->subject.is(subject)) found = found->next;
  return found ? *found : Allowance{};
}

template <class Test>
static void forget_allowances(Test is_gone) {
  const Lock lock(cw_allowances()->mutex);
  for (Allowance** link = &cw_allowances()->first; Allowance* allowance = *link;) {
    if (!is_gone(allowance->subject)) {
      link = &allowance->next;
      continue;
    }
    *link = allowance->next;
    free(allowance);
  }
}

// Lowers `bytes` to what HIP is to be told.
static inline hipError_t allow_dynamic_bytes(const void* kernel, size_t fixed, int* bytes) {
  Subject subject;
  if (*bytes < 0) return hipErrorInvalidValue;
  if (hipError_t error = find_subject(kernel, &subject)) return error;
  const size_t wanted = *bytes, room = most_shared_bytes() - fixed;
  if (wanted > room && (wanted > kMostSpilledBytes || !subject.owner)) {
    tell_of_shared_bytes(kernel, fixed, wanted);
    return hipErrorInvalidValue;
  }
  if (wanted <= room && !cw_allowances()->has_had_any) return hipSuccess;
  if (wanted > room) *bytes = int(room);
  const Lock lock(cw_allowances()->mutex);
  Allowance** link = link_where(&cw_allowances()->first,
                                [&](const Allowance& each) { return each.subject.is(subject); });
  if (!*link && wanted > room) *link = copy_on_heap(Allowance{subject, 0, room, nullptr});
  if (*link) (*link)->bytes = wanted > room ? wanted : 0;
  cw_allowances()->has_had_any = true;
  return hipSuccess;
}

static inline hipError_t mended_hipFuncSetAttribute(const void* func, hipFuncAttribute attr,
                                                    int value) {
  hipFuncAttributes needs;
  if (hipError_t error = prepare(func)) return error;
  if (attr == hipFuncAttributeMaxDynamicSharedMemorySize && !hipFuncGetAttributes(&needs, func)) {
    if (hipError_t error = allow_dynamic_bytes(func, needs.sharedSizeBytes, &value)) return error;
  }
  return hipFuncSetAttribute(func, attr, value);
}

// AMD counts only vector registers, and programs that work out occupancy divide by the count.
static inline int at_least_one_register(int count) { return count ? count : 1; }

static inline hipError_t mended_hipFuncGetAttributes(hipFuncAttributes* attr, const void* func) {
  if (hipError_t error = prepare(func)) return error;
  if (hipError_t error = hipFuncGetAttributes(attr, func)) return error;
  attr->numRegs = at_least_one_register(attr->numRegs);
  if (const size_t bytes = allowance_of(func).bytes) attr->maxDynamicSharedSizeBytes = int(bytes);
  return hipSuccess;
}

static inline hipError_t mended_hipFuncGetAttribute(int* value, hipFunction_attribute attrib,
                                                    hipFunction_t hfunc) {
  if (hipError_t error = hipFuncGetAttribute(value, attrib, hfunc)) return error;
  if (attrib == HIP_FUNC_ATTRIBUTE_NUM_REGS) *value = at_least_one_register(*value);
  if (attrib != HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) return hipSuccess;
  if (const size_t bytes = allowance_of(hfunc).bytes) *value = int(bytes);
  return hipSuccess;
}

static inline hipError_t mended_hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int* numBlocks, const void* f, int blockSize, size_t bytes, unsigned flags) {
  if (hipError_t error = prepare(f)) return error;
  return hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
      numBlocks, f, blockSize, allowance_of(f).occupied(bytes), flags);
}

static inline hipError_t mended_hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int* numBlocks, hipFunction_t f, int blockSize, size_t bytes, unsigned flags) {
  return hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
      numBlocks, f, blockSize, allowance_of(f).occupied(bytes), flags);
}

}  // namespace cw_mends
