/* Settings that only tune an NVIDIA GPU. They are checked and remembered, and change nothing. */
#ifndef CROSSWAVE_HINTS_H
#define CROSSWAVE_HINTS_H

#include <stdlib.h>
#include <string.h>

#include "device_properties.h"
#include "failure.h"

typedef enum cwLimit {
  cwLimitStackSize,
  cwLimitPrintfFifoSize,
  cwLimitMallocHeapSize,
  cwLimitDevRuntimeSyncDepth,
  cwLimitDevRuntimePendingLaunchCount,
  cwLimitMaxL2FetchGranularity,
  cwLimitPersistingL2CacheSize
} cwLimit;

typedef enum cwLaunchAttributeID {
  cwLaunchAttributeIgnore,
  cwLaunchAttributeAccessPolicyWindow,
  cwLaunchAttributeCooperative,
  cwLaunchAttributeSynchronizationPolicy,
  cwLaunchAttributeClusterDimension,
  cwLaunchAttributeClusterSchedulingPolicyPreference,
  cwLaunchAttributeProgrammaticStreamSerialization,
  cwLaunchAttributeProgrammaticEvent,
  cwLaunchAttributePriority
} cwLaunchAttributeID;

typedef enum cwSynchronizationPolicy {
  cwSyncPolicyAuto = 1,
  cwSyncPolicySpin,
  cwSyncPolicyYield,
  cwSyncPolicyBlockingSync
} cwSynchronizationPolicy;

typedef enum cwClusterSchedulingPolicy {
  cwClusterSchedulingPolicyDefault,
  cwClusterSchedulingPolicySpread,
  cwClusterSchedulingPolicyLoadBalancing
} cwClusterSchedulingPolicy;

typedef struct cwAccessPolicyWindow {
  void* base_ptr;
  size_t num_bytes;
  float hitRatio;
  hipAccessProperty hitProp, missProp;
} cwAccessPolicyWindow;

typedef union cwLaunchAttributeValue {
  char pad[64];
  cwAccessPolicyWindow accessPolicyWindow;
  int cooperative;
  cwSynchronizationPolicy syncPolicy;
  struct {
    unsigned int x, y, z;
  } clusterDim;
  cwClusterSchedulingPolicy clusterSchedulingPolicyPreference;
  int programmaticStreamSerializationAllowed;
  struct {
    hipEvent_t event;
    int flags, triggerAtBlockStart;
  } programmaticEvent;
  int priority;
} cwLaunchAttributeValue;

/* The owner is a stream, a graph node, or the negated number of a device. */
typedef struct cw_hint {
  struct cw_hint* next;
  size_t owner;
  int key;
  cwLaunchAttributeValue value;
} cw_hint;

/* Weak, so that all of a program's files share one list. */
__attribute__((weak, visibility("default"))) cw_hint* cw_hints;
__attribute__((weak, visibility("default"))) char cw_hints_are_locked;

CW_HOST cw_hint** cw_lock_hint(size_t owner, int key) {
  cw_hint** link = &cw_hints;
  while (__atomic_test_and_set(&cw_hints_are_locked, __ATOMIC_ACQUIRE)) continue;
  while (*link && ((*link)->owner != owner || (*link)->key != key)) link = &(*link)->next;
  return link;
}

CW_HOST void cw_unlock_hints(void) { __atomic_clear(&cw_hints_are_locked, __ATOMIC_RELEASE); }

/* Leaves `value` as it is if no hint was given. */
CW_HOST void cw_recall_hint(size_t owner, int key, void* value, size_t size) {
  const cw_hint* hint = *cw_lock_hint(owner, key);
  if (hint) memcpy(value, &hint->value, size);
  cw_unlock_hints();
}

CW_HOST hipError_t cw_keep_hint(size_t owner, int key, const void* value, size_t size) {
  cw_hint** link = cw_lock_hint(owner, key);
  cw_hint* hint = *link ? *link : (*link = (cw_hint*)calloc(1, sizeof *hint));
  if (hint) {
    hint->owner = owner;
    hint->key = key;
    memcpy(&hint->value, value, size);
  }
  cw_unlock_hints();
  return hint ? hipSuccess : cw_fail(hipErrorOutOfMemory);
}

CW_HOST void cw_forget_hint(size_t owner, int key) {
  cw_hint** link = cw_lock_hint(owner, key);
  cw_hint* hint = *link;
  if (hint) *link = hint->next;
  cw_unlock_hints();
  free(hint);
}

CW_HOST hipError_t cw_keep_window(size_t owner, const cwLaunchAttributeValue* value) {
  const cwAccessPolicyWindow* window = &value->accessPolicyWindow;
  if (window->num_bytes > CW_LARGEST_POLICY_WINDOW || window->hitRatio < 0 ||
      window->hitRatio > 1) {
    return cw_invalid();
  }
  return cw_keep_hint(owner, cwLaunchAttributeAccessPolicyWindow, value, sizeof *value);
}

CW_HOST hipError_t cwCtxResetPersistingL2Cache(void) { return hipSuccess; }

CW_HOST hipError_t cwDeviceSetLimit(cwLimit limit, size_t value) {
  int device = 0;
  hipError_t status;
  if (limit <= cwLimitMallocHeapSize) return hipDeviceSetLimit((enum hipLimit_t)limit, value);
  if (limit > cwLimitPersistingL2CacheSize) return cw_fail(hipErrorUnsupportedLimit);
  status = hipGetDevice(&device);
  return status == hipSuccess ? cw_keep_hint(~(size_t)device, limit, &value, sizeof value) : status;
}

CW_HOST hipError_t cwDeviceGetLimit(size_t* value, cwLimit limit) {
  const size_t at_first[] = {2, 2048, 64, 0};
  int device = 0;
  hipError_t status;
  if (limit <= cwLimitMallocHeapSize) return hipDeviceGetLimit(value, (enum hipLimit_t)limit);
  if (limit > cwLimitPersistingL2CacheSize) return cw_fail(hipErrorUnsupportedLimit);
  status = value ? hipGetDevice(&device) : cw_invalid();
  if (status != hipSuccess) return status;
  *value = at_first[limit - cwLimitDevRuntimeSyncDepth];
  cw_recall_hint(~(size_t)device, limit, value, sizeof *value);
  return hipSuccess;
}

CW_HOST hipError_t cw_check_stream_attribute(hipStream_t stream, cwLaunchAttributeID id,
                                             const cwLaunchAttributeValue* value) {
  unsigned flags;
  if (!value ||
      (id != cwLaunchAttributeAccessPolicyWindow && id != cwLaunchAttributeSynchronizationPolicy)) {
    return cw_invalid();
  }
  return (size_t)stream > (size_t)hipStreamPerThread ? hipStreamGetFlags(stream, &flags)
                                                     : hipSuccess;
}

CW_HOST hipError_t cwStreamSetAttribute(hipStream_t stream, cwLaunchAttributeID id,
                                        const cwLaunchAttributeValue* value) {
  const hipError_t status = cw_check_stream_attribute(stream, id, value);
  if (status != hipSuccess) return status;
  if (id == cwLaunchAttributeAccessPolicyWindow) return cw_keep_window((size_t)stream, value);
  return cw_keep_hint((size_t)stream, id, value, sizeof *value);
}

CW_HOST hipError_t cwStreamGetAttribute(hipStream_t stream, cwLaunchAttributeID id,
                                        cwLaunchAttributeValue* value) {
  const hipError_t status = cw_check_stream_attribute(stream, id, value);
  if (status != hipSuccess) return status;
  memset(value, 0, sizeof *value);
  if (id == cwLaunchAttributeSynchronizationPolicy) value->syncPolicy = cwSyncPolicyAuto;
  cw_recall_hint((size_t)stream, id, value, sizeof *value);
  return hipSuccess;
}

CW_HOST hipError_t cw_copy_stream_attribute(hipStream_t to, hipStream_t from,
                                            cwLaunchAttributeID id) {
  cwLaunchAttributeValue value = {{0}};
  const hipError_t status = cwStreamGetAttribute(from, id, &value);
  return status == hipSuccess ? cwStreamSetAttribute(to, id, &value) : status;
}

CW_HOST hipError_t cwStreamCopyAttributes(hipStream_t to, hipStream_t from) {
  const hipError_t status = cw_copy_stream_attribute(to, from, cwLaunchAttributeAccessPolicyWindow);
  if (status != hipSuccess) return status;
  return cw_copy_stream_attribute(to, from, cwLaunchAttributeSynchronizationPolicy);
}

CW_HOST hipError_t cwStreamDestroy(hipStream_t stream) {
  cw_forget_hint((size_t)stream, cwLaunchAttributeAccessPolicyWindow);
  cw_forget_hint((size_t)stream, cwLaunchAttributeSynchronizationPolicy);
  return hipStreamDestroy(stream);
}

#endif
