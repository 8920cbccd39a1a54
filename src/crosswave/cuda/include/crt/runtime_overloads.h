// The C++ forms of the calls about memory, events and graphs.
#pragma once

#include "overloading.h"

template <class T>
CW_OVERLOAD cudaMalloc(T** pointer, size_t bytes) {
  return ::cudaMalloc(crosswave::untyped_place(pointer), bytes);
}

template <class T>
CW_OVERLOAD cudaMallocPitch(T** pointer, size_t* pitch, size_t width, size_t height) {
  return ::cudaMallocPitch(crosswave::untyped_place(pointer), pitch, width, height);
}

template <class T>
CW_OVERLOAD cudaMallocManaged(T** pointer, size_t bytes, unsigned flags = cudaMemAttachGlobal) {
  return ::cudaMallocManaged(crosswave::untyped_place(pointer), bytes, flags);
}

template <class T>
CW_OVERLOAD cudaHostAlloc(T** pointer, size_t bytes, unsigned flags) {
  return ::cudaHostAlloc(crosswave::untyped_place(pointer), bytes, flags);
}

CW_OVERLOAD cudaMallocHost(void** pointer, size_t bytes, unsigned flags) {
  return ::cudaHostAlloc(pointer, bytes, flags);
}

template <class T>
CW_OVERLOAD cudaMallocHost(T** pointer, size_t bytes, unsigned flags = 0) {
  return ::cudaHostAlloc(pointer, bytes, flags);
}

template <class T>
CW_OVERLOAD cudaHostGetDevicePointer(T** on_device, void* on_host, unsigned flags) {
  return ::cudaHostGetDevicePointer(crosswave::untyped_place(on_device), on_host, flags);
}

template <class T>
CW_OVERLOAD cudaMallocFromPoolAsync(T** pointer, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync(crosswave::untyped_place(pointer), bytes, pool, stream);
}

template <class T>
CW_OVERLOAD cudaMallocAsync(T** pointer, size_t bytes, cudaStream_t stream) {
  return ::cudaMallocAsync(crosswave::untyped_place(pointer), bytes, stream);
}

CW_OVERLOAD cudaMallocAsync(void** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync(pointer, bytes, pool, stream);
}

template <class T>
CW_OVERLOAD cudaMallocAsync(T** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync(pointer, bytes, pool, stream);
}

template <class T>
CW_OVERLOAD cudaStreamAttachMemAsync(cudaStream_t stream, T* pointer, size_t bytes = 0,
                                     unsigned flags = cudaMemAttachSingle) {
  return ::cudaStreamAttachMemAsync(stream, (void*)pointer, bytes, flags);
}

template <class T>
CW_OVERLOAD cudaMemAdvise(T* pointer, size_t bytes, cudaMemoryAdvise advice,
                          cudaMemLocation location) {
  return ::cudaMemAdvise_v2(crosswave::untyped(pointer), bytes, advice, location);
}

template <class T>
CW_OVERLOAD cudaMemPrefetchAsync(T* pointer, size_t bytes, cudaMemLocation location, unsigned flags,
                                 cudaStream_t stream = 0) {
  return ::cudaMemPrefetchAsync_v2(crosswave::untyped(pointer), bytes, location, flags, stream);
}

#if CW_CUDA_VERSION < 13000
template <class T, class U>
CW_OVERLOAD cudaMemcpyBatchAsync(T** to, U** from, size_t* sizes, size_t count,
                                 struct cudaMemcpyAttributes* attributes, size_t* starts,
                                 size_t attribute_count, size_t* failed, cudaStream_t stream) {
  return ::cudaMemcpyBatchAsync(crosswave::untyped_place(to), crosswave::untyped_place(from), sizes,
                                count, attributes, starts, attribute_count, failed, stream);
}

template <class T, class U>
CW_OVERLOAD cudaMemcpyBatchAsync(T** to, U** from, size_t* sizes, size_t count,
                                 struct cudaMemcpyAttributes attributes, size_t* failed,
                                 cudaStream_t stream) {
  size_t start = 0;
  return ::cudaMemcpyBatchAsync(to, from, sizes, count, &attributes, &start, 1, failed, stream);
}
#endif

template <class T>
CW_OVERLOAD cudaLibraryGetGlobal(T** pointer, size_t* bytes, cudaLibrary_t library,
                                 const char* name) {
  return ::cudaLibraryGetGlobal(crosswave::untyped_place(pointer), bytes, library, name);
}

template <class T>
CW_OVERLOAD cudaLibraryGetManaged(T** pointer, size_t* bytes, cudaLibrary_t library,
                                  const char* name) {
  return ::cudaLibraryGetManaged(crosswave::untyped_place(pointer), bytes, library, name);
}

template <class T>
CW_OVERLOAD cudaLibraryGetUnifiedFunction(T** function, cudaLibrary_t library, const char* name) {
  return ::cudaLibraryGetUnifiedFunction(crosswave::untyped_place(function), library, name);
}

CW_OVERLOAD cudaEventCreate(cudaEvent_t* event, unsigned flags) {
  return ::cudaEventCreateWithFlags(event, flags);
}

// These two have the parameters of CUDA 11.
CW_OVERLOAD cudaGraphInstantiate(cudaGraphExec_t* exec, cudaGraph_t graph, cudaGraphNode_t*, char*,
                                 size_t) {
  return ::cudaGraphInstantiate(exec, graph, 0);
}

CW_OVERLOAD cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph, cudaGraphNode_t* failed,
                                cudaGraphExecUpdateResult* result) {
  cudaGraphExecUpdateResultInfo outcome = cudaGraphExecUpdateResultInfo();
  const cudaError_t status = ::cudaGraphExecUpdate(exec, graph, &outcome);
  if (failed) *failed = outcome.errorNode;
  if (result) *result = outcome.result;
  return status;
}

template <class T>
CW_OVERLOAD cudaUserObjectCreate(cudaUserObject_t* object, T* owned, unsigned count,
                                 unsigned flags) {
  struct Owner {
    static void destroy(void* data) { delete static_cast<T*>(data); }
  };
  return ::cudaUserObjectCreate(object, (void*)owned, Owner::destroy, count, flags);
}
