// In CUDA, no stream has a lower priority than the default one. child_launches.h relies on that.
#pragma once

namespace cw_mends {

static inline hipError_t mended_hipDeviceGetStreamPriorityRange(int* leastPriority,
                                                                int* greatestPriority) {
  const hipError_t status = hipDeviceGetStreamPriorityRange(leastPriority, greatestPriority);
  if (!status && leastPriority) *leastPriority = 0;
  return status;
}

static inline hipError_t mended_hipStreamCreateWithPriority(hipStream_t* stream, unsigned flags,
                                                            int priority) {
  return hipStreamCreateWithPriority(stream, flags, priority < 0 ? priority : 0);
}

}  // namespace cw_mends
