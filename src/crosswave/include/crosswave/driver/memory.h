/* Allocating memory, and asking what an address is. */
#ifndef CROSSWAVE_DRIVER_MEMORY_H
#define CROSSWAVE_DRIVER_MEMORY_H

#include "copies.h"
#include "streams.h"

/* Memory that the devices do not know has zeros for every attribute. */
CW_HOST hipError_t cw_pointer_attribute(void* value, CUpointer_attribute attribute, void* pointer,
                                        int must_be_known) {
  hipPointerAttribute_t found;
  void* start = NULL;
  size_t size = 0;
  hipError_t status = hipPointerGetAttributes(&found, pointer);
  const int is_known = status == hipSuccess && found.type != hipMemoryTypeUnregistered;
  if (!is_known && must_be_known) return hipErrorInvalidValue;
  if (!is_known) memset(&found, 0, sizeof found);
  switch ((int)attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      return is_known ? cw_context_on((CUcontext*)value, found.device)
                      : cw_give(value, &start, sizeof start);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return cw_give_int((int*)value, found.isManaged ? CU_MEMORYTYPE_DEVICE : found.type);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
      return cw_give(value, &found.devicePointer, sizeof pointer);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      if (must_be_known && !found.hostPointer) return hipErrorInvalidValue;
      return cw_give(value, &found.hostPointer, sizeof pointer);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      return cw_give_int((int*)value, found.isManaged);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return cw_give_int((int*)value, is_known ? found.device : CU_DEVICE_INVALID);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      status = is_known ? hipMemGetAddressRange(&start, &size, pointer) : hipSuccess;
      if (attribute == CU_POINTER_ATTRIBUTE_RANGE_SIZE) start = (void*)size;
      return CW_TRY(status, cw_give(value, &start, sizeof start));
    default:
      return hipPointerGetAttribute(value, attribute, pointer);
  }
}

CW_HOST CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes,
                                        void** values, CUdeviceptr address) {
  hipError_t status = attributes && values ? hipSuccess : hipErrorInvalidValue;
  for (; status == hipSuccess && count; count--) {
    status = cw_pointer_attribute(*values++, *attributes++, (void*)address, 0);
  }
  return cw_result(status);
}

CW_HOST CUresult cuMemGetAddressRange(CUdeviceptr* base, size_t* bytes, CUdeviceptr address) {
  void* start;
  size_t size;
  const hipError_t status = hipMemGetAddressRange(&start, &size, (void*)address);
  if (status == hipSuccess && base) *base = (CUdeviceptr)start;
  if (status == hipSuccess && bytes) *bytes = size;
  return cw_result(status);
}

CW_CALL(cuPointerGetAttribute(void* value, CUpointer_attribute attribute, CUdeviceptr address),
        cw_pointer_attribute(value, attribute, (void*)address, 1))
CW_CALL(cuMemGetInfo(size_t* available, size_t* total), hipMemGetInfo(available, total))

/* Unlike the runtime API, this one has no empty allocation. */
CW_CALL(cuMemAlloc(CUdeviceptr* address, size_t size),
        size ? hipMalloc((void**)address, size) : hipErrorInvalidValue)
CW_CALL(cuMemAllocManaged(CUdeviceptr* address, size_t size, unsigned flags),
        size ? hipMallocManaged((void**)address, size, flags) : hipErrorInvalidValue)
CW_CALL(cuMemAllocPitch(CUdeviceptr* address, size_t* pitch, size_t width, size_t height,
                        unsigned element),
        element == 4 || element == 8 || element == 16
            ? hipMallocPitch((void**)address, pitch, width, height)
            : hipErrorInvalidValue)
CW_CALL(cuMemFree(CUdeviceptr address), hipFree((void*)address))
CW_CALL(cuMemPrefetchAsync(CUdeviceptr address, size_t size, CUdevice device, CUstream stream),
        hipMemPrefetchAsync((void*)address, size, device, cw_stream(stream)))
CW_CALL(cuMemAdvise(CUdeviceptr address, size_t size, CUmem_advise advice, CUdevice device),
        hipMemAdvise((void*)address, size, advice, device))

CW_CALL(cuMemAllocHost(void** pointer, size_t size), cwMallocHost(pointer, size))
CW_CALL(cuMemHostAlloc(void** pointer, size_t size, unsigned flags),
        cwHostAlloc(pointer, size, flags))
CW_CALL(cuMemFreeHost(void* pointer), hipHostFree(pointer))
CW_CALL(cuMemHostRegister(void* pointer, size_t size, unsigned flags),
        hipHostRegister(pointer, size, flags))
CW_CALL(cuMemHostUnregister(void* pointer), hipHostUnregister(pointer))
CW_CALL(cuMemHostGetFlags(unsigned* flags, void* pointer), hipHostGetFlags(flags, pointer))
CW_CALL(cuMemHostGetDevicePointer(CUdeviceptr* address, void* pointer, unsigned flags),
        hipHostGetDevicePointer((void**)address, pointer, flags))

CW_CALL(cuIpcGetMemHandle(CUipcMemHandle* handle, CUdeviceptr address),
        hipIpcGetMemHandle(handle, (void*)address))
CW_CALL(cuIpcOpenMemHandle(CUdeviceptr* address, CUipcMemHandle handle, unsigned flags),
        hipIpcOpenMemHandle((void**)address, handle, flags))
CW_CALL(cuIpcCloseMemHandle(CUdeviceptr address), hipIpcCloseMemHandle((void*)address))

CW_CALL(cuMemAllocAsync(CUdeviceptr* address, size_t size, CUstream stream),
        hipMallocAsync((void**)address, size, cw_stream(stream)))
CW_CALL(cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t size, CUmemoryPool pool,
                                CUstream stream),
        hipMallocFromPoolAsync((void**)address, size, pool, cw_stream(stream)))
CW_CALL(cuMemFreeAsync(CUdeviceptr address, CUstream stream),
        hipFreeAsync((void*)address, cw_stream(stream)))
CW_CALL(cuDeviceGetDefaultMemPool(CUmemoryPool* pool, CUdevice device),
        hipDeviceGetDefaultMemPool(pool, device))
CW_CALL(cuDeviceGetMemPool(CUmemoryPool* pool, CUdevice device), hipDeviceGetMemPool(pool, device))
CW_CALL(cuDeviceSetMemPool(CUdevice device, CUmemoryPool pool), hipDeviceSetMemPool(device, pool))
CW_CALL(cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* properties),
        hipMemPoolCreate(pool, properties))
CW_CALL(cuMemPoolDestroy(CUmemoryPool pool), hipMemPoolDestroy(pool))
CW_CALL(cuMemPoolTrimTo(CUmemoryPool pool, size_t kept), hipMemPoolTrimTo(pool, kept))
CW_CALL(cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value),
        hipMemPoolGetAttribute(pool, attribute, value))
CW_CALL(cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value),
        hipMemPoolSetAttribute(pool, attribute, value))
CW_CALL(cuMemPoolGetAccess(CUmemAccess_flags* flags, CUmemoryPool pool, CUmemLocation* location),
        hipMemPoolGetAccess(flags, pool, location))
CW_CALL(cuMemPoolSetAccess(CUmemoryPool pool, const CUmemAccessDesc* access, size_t count),
        hipMemPoolSetAccess(pool, access, count))
CW_CALL(cuMemPoolExportToShareableHandle(void* shareable, CUmemoryPool pool,
                                         CUmemAllocationHandleType type, unsigned long long flags),
        hipMemPoolExportToShareableHandle(shareable, pool, type, flags != 0))
CW_CALL(cuMemPoolImportFromShareableHandle(CUmemoryPool* pool, void* shareable,
                                           CUmemAllocationHandleType type,
                                           unsigned long long flags),
        hipMemPoolImportFromShareableHandle(pool, shareable, type, flags != 0))
CW_CALL(cuMemPoolExportPointer(CUmemPoolPtrExportData* data, CUdeviceptr address),
        hipMemPoolExportPointer(data, (void*)address))
CW_CALL(cuMemPoolImportPointer(CUdeviceptr* address, CUmemoryPool pool,
                               CUmemPoolPtrExportData* data),
        hipMemPoolImportPointer((void**)address, pool, data))

#endif
