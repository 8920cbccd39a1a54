/* CUDA 12's library has this call under a name with the version of CUDA that brought it. */
#ifndef CROSSWAVE_CRT_CUFFT_INLINE_H
#define CROSSWAVE_CRT_CUFFT_INLINE_H

#if CW_CUDA_VERSION < 13000
static __inline__ cufftResult cufftXtSetJITCallback(cufftHandle __plan, const char* __symbol,
                                                    const void* __fatbin, size_t __size,
                                                    cufftXtCallbackType __type, void** __info) {
  return __cufftXtSetJITCallback_12_7(__plan, __symbol, __fatbin, __size, __type, __info);
}
#endif

#endif
