/* The driver API's questions about devices. */
#ifndef CROSSWAVE_DRIVER_DEVICES_H
#define CROSSWAVE_DRIVER_DEVICES_H

#include "results.h"

CW_HOST hipError_t cw_check_device(CUdevice device) {
  hipDevice_t same;
  return hipDeviceGet(&same, device);
}

CW_HOST hipError_t cw_device_name(char* name, int room, CUdevice device) {
  cwDeviceProp properties;
  const hipError_t status = cwGetDeviceProperties(name && room > 0 ? &properties : NULL, device);
  if (status == hipSuccess) snprintf(name, (size_t)room, "%s", properties.name);
  return status;
}

CW_HOST hipError_t cw_capability(int* major, int* minor, CUdevice device) {
  hipError_t status;
  return CW_TRY(cwDeviceGetAttribute(major, cwDevAttrComputeCapabilityMajor, device),
                cwDeviceGetAttribute(minor, cwDevAttrComputeCapabilityMinor, device));
}

CW_CALL(cuInit(unsigned flags), hipInit(flags))
CW_CALL(cuDriverGetVersion(int* version), cwDriverGetVersion(version))
CW_CALL(cuProfilerStart(void), cwProfilerStart())
CW_CALL(cuProfilerStop(void), cwProfilerStop())

CW_CALL(cuDeviceGet(CUdevice* device, int ordinal), hipDeviceGet(device, ordinal))
CW_CALL(cuDeviceGetCount(int* count), hipGetDeviceCount(count))
CW_CALL(cuDeviceGetName(char* name, int room, CUdevice device), cw_device_name(name, room, device))
CW_CALL(cuDeviceGetUuid(CUuuid* uuid, CUdevice device), hipDeviceGetUuid(uuid, device))
CW_CALL(cuDeviceTotalMem(size_t* bytes, CUdevice device), hipDeviceTotalMem(bytes, device))
CW_CALL(cuDeviceComputeCapability(int* major, int* minor, CUdevice device),
        cw_capability(major, minor, device))
CW_CALL(cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device),
        cwDrvDeviceGetAttribute(value, attribute, device))
CW_CALL(cuDeviceGetPCIBusId(char* id, int room, CUdevice device),
        hipDeviceGetPCIBusId(id, room, device))
CW_CALL(cuDeviceGetByPCIBusId(CUdevice* device, const char* id), hipDeviceGetByPCIBusId(device, id))
CW_CALL(cuDeviceCanAccessPeer(int* can, CUdevice device, CUdevice peer),
        hipDeviceCanAccessPeer(can, device, peer))
CW_CALL(cuDeviceGetP2PAttribute(int* value, CUdevice_P2PAttribute attribute, CUdevice from,
                                CUdevice to),
        hipDeviceGetP2PAttribute(value, attribute, from, to))

#endif
