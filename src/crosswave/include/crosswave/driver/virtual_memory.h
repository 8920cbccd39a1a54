/* Reserving addresses, and mapping memory to them. */
#ifndef CROSSWAVE_DRIVER_VIRTUAL_MEMORY_H
#define CROSSWAVE_DRIVER_VIRTUAL_MEMORY_H

#include "results.h"

typedef unsigned long long CUmemGenericAllocationHandle;

typedef enum CUmemAllocationCompType_enum {
  CU_MEM_ALLOCATION_COMP_NONE,
  CU_MEM_ALLOCATION_COMP_GENERIC
} CUmemAllocationCompType;

#define CW_HIP_HANDLE hipMemGenericAllocationHandle_t

/* Compression is a hint. A program learns from the handle's properties that it was not taken. */
CW_HOST CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t size,
                             const CUmemAllocationProp* wanted, unsigned long long flags) {
  CUmemAllocationProp properties;
  if (!wanted) return CUDA_ERROR_INVALID_VALUE;
  properties = *wanted;
  properties.allocFlags.compressionType = CU_MEM_ALLOCATION_COMP_NONE;
  return cw_result(hipMemCreate((CW_HIP_HANDLE*)handle, size, &properties, flags));
}

CW_CALL(cuMemRelease(CUmemGenericAllocationHandle handle), hipMemRelease((CW_HIP_HANDLE)handle))
CW_CALL(cuMemRetainAllocationHandle(CUmemGenericAllocationHandle* handle, void* address),
        hipMemRetainAllocationHandle((CW_HIP_HANDLE*)handle, address))
CW_CALL(cuMemGetAllocationGranularity(size_t* bytes, const CUmemAllocationProp* properties,
                                      CUmemAllocationGranularity_flags option),
        hipMemGetAllocationGranularity(bytes, properties, option))
CW_CALL(cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp* properties,
                                               CUmemGenericAllocationHandle handle),
        hipMemGetAllocationPropertiesFromHandle(properties, (CW_HIP_HANDLE)handle))
CW_CALL(cuMemExportToShareableHandle(void* shareable, CUmemGenericAllocationHandle handle,
                                     CUmemAllocationHandleType type, unsigned long long flags),
        hipMemExportToShareableHandle(shareable, (CW_HIP_HANDLE)handle, type, flags))

/* CUDA takes the file descriptor in the pointer's place. HIP took its address until release 7.1. */
CW_HOST CUresult cuMemImportFromShareableHandle(CUmemGenericAllocationHandle* handle,
                                                void* shareable, CUmemAllocationHandleType type) {
  int file = (int)(intptr_t)shareable, version = 0;
  hipError_t status = hipRuntimeGetVersion(&version);
  if (version < 70100000) shareable = &file;
  return cw_result(
      CW_TRY(status, hipMemImportFromShareableHandle((CW_HIP_HANDLE*)handle, shareable, type)));
}

CW_CALL(cuMemAddressReserve(CUdeviceptr* address, size_t size, size_t alignment, CUdeviceptr wanted,
                            unsigned long long flags),
        hipMemAddressReserve((void**)address, size, alignment, (void*)wanted, flags))
CW_CALL(cuMemAddressFree(CUdeviceptr address, size_t size), hipMemAddressFree((void*)address, size))
CW_CALL(cuMemMap(CUdeviceptr address, size_t size, size_t offset,
                 CUmemGenericAllocationHandle handle, unsigned long long flags),
        hipMemMap((void*)address, size, offset, (CW_HIP_HANDLE)handle, flags))
CW_CALL(cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc* access,
                       size_t count),
        hipMemSetAccess((void*)address, size, access, count))
CW_CALL(cuMemGetAccess(unsigned long long* flags, const CUmemLocation* location,
                       CUdeviceptr address),
        hipMemGetAccess(flags, location, (void*)address))
CW_CALL(cuMemUnmap(CUdeviceptr address, size_t size), hipMemUnmap((void*)address, size))

#undef CW_HIP_HANDLE

#endif
