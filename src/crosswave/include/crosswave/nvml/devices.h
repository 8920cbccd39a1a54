/* Starting NVML, finding devices, and what never changes of them. A device is one of HIP's. */
#ifndef CROSSWAVE_NVML_DEVICES_H
#define CROSSWAVE_NVML_DEVICES_H

#include <stdio.h>
#include <string.h>

#include "../device_properties.h"
#include "types.h"

#ifndef CW_IN_LIBRARY /* There, these are the names that it exports. */
#define nvmlInit_v2 nvmlInit
#define nvmlDeviceGetComputeRunningProcesses_v3 nvmlDeviceGetComputeRunningProcesses
#define nvmlDeviceGetCount_v2 nvmlDeviceGetCount
#define nvmlDeviceGetHandleByIndex_v2 nvmlDeviceGetHandleByIndex
#define nvmlDeviceGetHandleByPciBusId_v2 nvmlDeviceGetHandleByPciBusId
#define nvmlDeviceGetPciInfo_v3 nvmlDeviceGetPciInfo
#define nvmlSystemGetCudaDriverVersion_v2 nvmlSystemGetCudaDriverVersion
#endif

/* Weak, so that all of a program's files share it. */
__attribute__((weak, visibility("default"))) int cw_nvml_users;

CW_HOST const char* nvmlErrorString(nvmlReturn_t result) {
#define CW_RESULT(name, number, text) \
  if (result == name) return text;
  CW_NVML_RESULTS(CW_RESULT)
#undef CW_RESULT
  return "Unknown Error";
}

CW_HOST nvmlReturn_t nvmlInit(void) {
  int count;
  if (hipGetDeviceCount(&count) != hipSuccess) return NVML_ERROR_DRIVER_NOT_LOADED;
  __atomic_add_fetch(&cw_nvml_users, 1, __ATOMIC_RELAXED);
  return NVML_SUCCESS;
}

/* The first flag lets it start without a GPU. The second says not to attach one, which it never
 * does. */
CW_HOST nvmlReturn_t nvmlInitWithFlags(unsigned flags) {
  enum { no_gpus = 1, no_attach = 2 };
  if (flags > (no_gpus | no_attach)) return NVML_ERROR_INVALID_ARGUMENT;
  if (!(flags & no_gpus)) return nvmlInit();
  __atomic_add_fetch(&cw_nvml_users, 1, __ATOMIC_RELAXED);
  return NVML_SUCCESS;
}

CW_HOST nvmlReturn_t nvmlShutdown(void) {
  if (!cw_nvml_users) return NVML_ERROR_UNINITIALIZED;
  __atomic_sub_fetch(&cw_nvml_users, 1, __ATOMIC_RELAXED);
  return NVML_SUCCESS;
}

CW_HOST nvmlReturn_t nvmlDeviceGetCount(unsigned* count) {
  hipError_t status;
  if (!cw_nvml_users) return NVML_ERROR_UNINITIALIZED;
  if (!count) return NVML_ERROR_INVALID_ARGUMENT;
  status = hipGetDeviceCount((int*)count);
  if (status == hipErrorNoDevice) *count = 0;
  return status == hipSuccess || status == hipErrorNoDevice ? NVML_SUCCESS : NVML_ERROR_UNKNOWN;
}

/* A handle is the device's number plus one. */
CW_HOST int cw_nvml_index(nvmlDevice_t device) { return (int)((size_t)device - 1); }

/* `place` is where the caller will put its answer. */
CW_HOST nvmlReturn_t cw_nvml_look_up(cwDeviceProp* properties, nvmlDevice_t device,
                                     const void* place) {
  unsigned count = 0;
  const nvmlReturn_t result = nvmlDeviceGetCount(&count);
  if (result != NVML_SUCCESS) return result;
  if (!place || (size_t)device - 1 >= count) return NVML_ERROR_INVALID_ARGUMENT;
  if (cwGetDeviceProperties(properties, cw_nvml_index(device)) == hipSuccess) return NVML_SUCCESS;
  return NVML_ERROR_GPU_IS_LOST;
}

/* Defines a query. Its `answer` is an expression on `device` and on its properties, `p`. */
#define CW_NVML_QUERY(name, parameters, place, answer)               \
  CW_HOST nvmlReturn_t name parameters {                             \
    cwDeviceProp p;                                                  \
    const nvmlReturn_t result = cw_nvml_look_up(&p, device, place);  \
    return result == NVML_SUCCESS ? (nvmlReturn_t)(answer) : result; \
  }

CW_HOST nvmlReturn_t cw_nvml_give_text(char* place, unsigned room, const char* text) {
  if (!cw_nvml_users) return NVML_ERROR_UNINITIALIZED;
  if (!place) return NVML_ERROR_INVALID_ARGUMENT;
  if (strlen(text) >= room) return NVML_ERROR_INSUFFICIENT_SIZE;
  memcpy(place, text, strlen(text) + 1);
  return NVML_SUCCESS;
}

CW_HOST nvmlReturn_t cw_nvml_give_uuid(char* place, unsigned room, const cwDeviceProp* p) {
  char text[NVML_DEVICE_UUID_BUFFER_SIZE] = "GPU";
  int index;
  for (index = 0; index < 16; index++) {
    const int starts_group = index == 0 || (index >= 4 && index <= 10 && index % 2 == 0);
    snprintf(text + strlen(text), 4, starts_group ? "-%02x" : "%02x", p->uuid.bytes[index] & 0xff);
  }
  return cw_nvml_give_text(place, room, text);
}

CW_NVML_QUERY(nvmlDeviceGetName, (nvmlDevice_t device, char* name, unsigned room), name,
              cw_nvml_give_text(name, room, p.name))
CW_NVML_QUERY(nvmlDeviceGetUUID, (nvmlDevice_t device, char* uuid, unsigned room), uuid,
              cw_nvml_give_uuid(uuid, room, &p))
CW_NVML_QUERY(nvmlDeviceGetIndex, (nvmlDevice_t device, unsigned* index), index,
              (*index = (unsigned)cw_nvml_index(device), NVML_SUCCESS))
CW_NVML_QUERY(nvmlDeviceGetMemoryBusWidth, (nvmlDevice_t device, unsigned* bits), bits,
              (*bits = (unsigned)p.memoryBusWidth, NVML_SUCCESS))
CW_NVML_QUERY(nvmlDeviceGetComputeMode, (nvmlDevice_t device, nvmlComputeMode_t* mode), mode,
              (*mode = (nvmlComputeMode_t)p.computeMode, NVML_SUCCESS))
CW_NVML_QUERY(nvmlDeviceGetCudaComputeCapability, (nvmlDevice_t device, int* major, int* minor),
              minor ? major : NULL, (*major = p.major, *minor = p.minor, NVML_SUCCESS))
CW_NVML_QUERY(nvmlDeviceGetEccMode,
              (nvmlDevice_t device, nvmlEnableState_t* now, nvmlEnableState_t* pending),
              pending ? now : NULL,
              (*now = *pending = (nvmlEnableState_t) !!p.ECCEnabled, NVML_SUCCESS))

CW_HOST nvmlReturn_t nvmlDeviceGetHandleByIndex(unsigned index, nvmlDevice_t* handle) {
  cwDeviceProp properties;
  const nvmlDevice_t device = (nvmlDevice_t)((size_t)index + 1);
  const nvmlReturn_t result = cw_nvml_look_up(&properties, device, handle);
  if (result == NVML_SUCCESS) *handle = device;
  return result;
}

/* By whichever of the two is not null. NVML's and CUDA's addresses differ in their zeros. */
CW_HOST nvmlReturn_t cw_nvml_search(nvmlDevice_t* handle, const char* uuid, const char* address) {
  unsigned count = 0, index, domain = 0, bus = 0, slot = 0;
  const nvmlReturn_t result = nvmlDeviceGetCount(&count);
  if (result != NVML_SUCCESS) return result;
  if (!handle || (!uuid && (!address || sscanf(address, "%x:%x:%x", &domain, &bus, &slot) != 3))) {
    return NVML_ERROR_INVALID_ARGUMENT;
  }
  for (index = 0; index < count; index++) {
    char its_uuid[NVML_DEVICE_UUID_BUFFER_SIZE] = "";
    cwDeviceProp p;
    if (cwGetDeviceProperties(&p, (int)index) != hipSuccess) continue;
    cw_nvml_give_uuid(its_uuid, sizeof its_uuid, &p);
    if (uuid ? strcmp(uuid, its_uuid) == 0
             : p.pciDomainID == (int)domain && p.pciBusID == (int)bus &&
                   p.pciDeviceID == (int)slot) {
      return nvmlDeviceGetHandleByIndex(index, handle);
    }
  }
  return NVML_ERROR_NOT_FOUND;
}

CW_HOST nvmlReturn_t nvmlDeviceGetHandleByUUID(const char* uuid, nvmlDevice_t* handle) {
  return cw_nvml_search(handle, uuid, NULL);
}

CW_HOST nvmlReturn_t nvmlDeviceGetHandleByPciBusId(const char* address, nvmlDevice_t* handle) {
  return cw_nvml_search(handle, NULL, address);
}

CW_HOST nvmlReturn_t nvmlSystemGetCudaDriverVersion(int* version) {
  if (version) *version = CW_CUDA_VERSION;
  return version ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT;
}

/* HIP's, as no NVIDIA driver is there. */
CW_HOST nvmlReturn_t nvmlSystemGetDriverVersion(char* version, unsigned room) {
  char text[NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE];
  int number = 0;
  if (hipDriverGetVersion(&number) != hipSuccess) return NVML_ERROR_DRIVER_NOT_LOADED;
  snprintf(text, sizeof text, "%d.%d.%d", number / 10000000, number / 100000 % 100,
           number % 100000);
  return cw_nvml_give_text(version, room, text);
}

CW_HOST nvmlReturn_t nvmlSystemGetNVMLVersion(char* version, unsigned room) {
  return nvmlSystemGetDriverVersion(version, room);
}

#endif
