/* Copies that may name an array. Each becomes a copy between pitched pointers. */
#ifndef CROSSWAVE_ARRAY_COPIES_H
#define CROSSWAVE_ARRAY_COPIES_H

#include <string.h>

#include "arrays.h"

typedef struct cwMemcpy3DPeerParms {
  hipArray_t srcArray;
  hipPos srcPos;
  hipPitchedPtr srcPtr;
  int srcDevice;
  hipArray_t dstArray;
  hipPos dstPos;
  hipPitchedPtr dstPtr;
  int dstDevice;
  hipExtent extent;
} cwMemcpy3DPeerParms;

CW_HOST int cw_fits(size_t start, size_t length, size_t limit) {
  return start <= limit && length <= limit - start;
}

/* Null unless the array holds the whole rectangle, whose x and width are in bytes. */
CW_HOST char* cw_rectangle(hipArray_const_t handle, size_t x, size_t y, size_t width,
                           size_t height) {
  const cw_array* array = cw_array_of(handle);
  if (!array || !cw_fits(x, width, array->pitch) || !cw_fits(y, height, array->rows)) return NULL;
  return array->data + y * array->pitch + x;
}

/* The same for a run of bytes that may go on into the following rows. */
CW_HOST char* cw_run(hipArray_const_t handle, size_t x, size_t y, size_t bytes) {
  const cw_array* array = cw_array_of(handle);
  char* start = cw_rectangle(handle, x, y, 0, 0);
  return start && cw_fits(start - array->data, bytes, array->pitch * array->rows) ? start : NULL;
}

CW_HOST size_t cw_pitch(hipArray_const_t handle) { return cw_array_of(handle)->pitch; }

CW_HOST hipError_t cwMemcpy2DToArray(hipArray_t array, size_t x, size_t y, const void* from,
                                     size_t pitch, size_t width, size_t height,
                                     hipMemcpyKind kind) {
  char* to = cw_rectangle(array, x, y, width, height);
  return to ? hipMemcpy2D(to, cw_pitch(array), from, pitch, width, height, kind) : cw_invalid();
}

CW_HOST hipError_t cwMemcpy2DToArrayAsync(hipArray_t array, size_t x, size_t y, const void* from,
                                          size_t pitch, size_t width, size_t height,
                                          hipMemcpyKind kind, hipStream_t stream CW_DEFAULT(0)) {
  char* to = cw_rectangle(array, x, y, width, height);
  if (!to) return cw_invalid();
  return hipMemcpy2DAsync(to, cw_pitch(array), from, pitch, width, height, kind, stream);
}

CW_HOST hipError_t cwMemcpy2DFromArray(void* to, size_t pitch, hipArray_const_t array, size_t x,
                                       size_t y, size_t width, size_t height, hipMemcpyKind kind) {
  const char* from = cw_rectangle(array, x, y, width, height);
  return from ? hipMemcpy2D(to, pitch, from, cw_pitch(array), width, height, kind) : cw_invalid();
}

CW_HOST hipError_t cwMemcpy2DFromArrayAsync(void* to, size_t pitch, hipArray_const_t array,
                                            size_t x, size_t y, size_t width, size_t height,
                                            hipMemcpyKind kind, hipStream_t stream CW_DEFAULT(0)) {
  const char* from = cw_rectangle(array, x, y, width, height);
  if (!from) return cw_invalid();
  return hipMemcpy2DAsync(to, pitch, from, cw_pitch(array), width, height, kind, stream);
}

CW_HOST hipError_t cwMemcpy2DArrayToArray(hipArray_t to, size_t to_x, size_t to_y,
                                          hipArray_const_t array, size_t x, size_t y, size_t width,
                                          size_t height,
                                          hipMemcpyKind kind CW_DEFAULT(hipMemcpyDeviceToDevice)) {
  const char* from = cw_rectangle(array, x, y, width, height);
  if (!from) return cw_invalid();
  return cwMemcpy2DToArray(to, to_x, to_y, from, cw_pitch(array), width, height, kind);
}

CW_HOST hipError_t cwMemcpyToArray(hipArray_t array, size_t x, size_t y, const void* from,
                                   size_t bytes, hipMemcpyKind kind) {
  char* to = cw_run(array, x, y, bytes);
  return to ? hipMemcpy(to, from, bytes, kind) : cw_invalid();
}

CW_HOST hipError_t cwMemcpyToArrayAsync(hipArray_t array, size_t x, size_t y, const void* from,
                                        size_t bytes, hipMemcpyKind kind,
                                        hipStream_t stream CW_DEFAULT(0)) {
  char* to = cw_run(array, x, y, bytes);
  return to ? hipMemcpyAsync(to, from, bytes, kind, stream) : cw_invalid();
}

CW_HOST hipError_t cwMemcpyFromArray(void* to, hipArray_const_t array, size_t x, size_t y,
                                     size_t bytes, hipMemcpyKind kind) {
  const char* from = cw_run(array, x, y, bytes);
  return from ? hipMemcpy(to, from, bytes, kind) : cw_invalid();
}

CW_HOST hipError_t cwMemcpyFromArrayAsync(void* to, hipArray_const_t array, size_t x, size_t y,
                                          size_t bytes, hipMemcpyKind kind,
                                          hipStream_t stream CW_DEFAULT(0)) {
  const char* from = cw_run(array, x, y, bytes);
  return from ? hipMemcpyAsync(to, from, bytes, kind, stream) : cw_invalid();
}

CW_HOST hipError_t cwMemcpyArrayToArray(hipArray_t to, size_t to_x, size_t to_y,
                                        hipArray_const_t array, size_t x, size_t y, size_t bytes,
                                        hipMemcpyKind kind CW_DEFAULT(hipMemcpyDeviceToDevice)) {
  const char* from = cw_run(array, x, y, bytes);
  return from ? cwMemcpyToArray(to, to_x, to_y, from, bytes, kind) : cw_invalid();
}

/* Turns one side of a copy from an array and texels into a pointer and bytes. */
CW_HOST int cw_lower_side(hipArray_t* handle, hipPos* corner, hipPitchedPtr* memory,
                          hipExtent extent, size_t* texel_bytes) {
  const cw_array* array = cw_array_of(*handle);
  if (!*handle) return 1;
  if (!array || memory->ptr || (*texel_bytes && *texel_bytes != array->texel_bytes)) return 0;
  if (!cw_fits(corner->x, extent.width, array->extent.width) ||
      !cw_fits(corner->y, extent.height, array->rows) ||
      !cw_fits(corner->z, extent.depth, array->slices)) {
    return 0;
  }
  *handle = NULL;
  *texel_bytes = array->texel_bytes;
  *memory = make_hipPitchedPtr(array->data, array->pitch, array->pitch, array->rows);
  corner->x *= array->texel_bytes;
  return 1;
}

/* Null for a copy that is not valid, which the call that it goes to then reports. */
CW_HOST hipMemcpy3DParms* cw_lower_copy(hipMemcpy3DParms* to, const hipMemcpy3DParms* copy) {
  size_t texel_bytes = 0;
  if (!copy) return NULL;
  *to = *copy;
  if (!cw_lower_side(&to->srcArray, &to->srcPos, &to->srcPtr, to->extent, &texel_bytes) ||
      !cw_lower_side(&to->dstArray, &to->dstPos, &to->dstPtr, to->extent, &texel_bytes)) {
    return NULL;
  }
  if (texel_bytes) to->extent.width *= texel_bytes;
  return to;
}

CW_HOST hipError_t cwMemcpy3D(const hipMemcpy3DParms* copy) {
  hipMemcpy3DParms lowered;
  return hipMemcpy3D(cw_lower_copy(&lowered, copy));
}

CW_HOST hipError_t cwMemcpy3DAsync(const hipMemcpy3DParms* copy, hipStream_t stream CW_DEFAULT(0)) {
  hipMemcpy3DParms lowered;
  return hipMemcpy3DAsync(cw_lower_copy(&lowered, copy), stream);
}

CW_HOST hipError_t cwMemcpy3DPeerAsync(const cwMemcpy3DPeerParms* peer,
                                       hipStream_t stream CW_DEFAULT(0)) {
  hipMemcpy3DParms copy;
  int count = 0;
  const hipError_t status = peer ? hipGetDeviceCount(&count) : cw_invalid();
  if (status != hipSuccess) return status;
  if ((unsigned)peer->srcDevice >= (unsigned)count ||
      (unsigned)peer->dstDevice >= (unsigned)count) {
    return cw_fail(hipErrorInvalidDevice);
  }
  copy.srcArray = peer->srcArray;
  copy.srcPos = peer->srcPos;
  copy.srcPtr = peer->srcPtr;
  copy.dstArray = peer->dstArray;
  copy.dstPos = peer->dstPos;
  copy.dstPtr = peer->dstPtr;
  copy.extent = peer->extent;
  copy.kind = hipMemcpyDeviceToDevice;
  return cwMemcpy3DAsync(&copy, stream);
}

CW_HOST hipError_t cw_synchronize_device(int device) {
  int current = 0;
  hipError_t status = hipGetDevice(&current), restored;
  if (status == hipSuccess) status = hipSetDevice(device);
  if (status != hipSuccess) return status;
  status = hipDeviceSynchronize();
  restored = hipSetDevice(current);
  return status == hipSuccess ? restored : status;
}

/* This one is ordered with the work of both devices. */
CW_HOST hipError_t cwMemcpy3DPeer(const cwMemcpy3DPeerParms* peer) {
  hipError_t status = peer ? cw_synchronize_device(peer->srcDevice) : cw_invalid();
  if (status == hipSuccess) status = cw_synchronize_device(peer->dstDevice);
  if (status == hipSuccess) status = cwMemcpy3DPeerAsync(peer, NULL);
  return status == hipSuccess ? hipStreamSynchronize(NULL) : status;
}

#endif
