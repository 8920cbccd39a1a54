/* The NVIDIA level that ported source sees: CUDA 12.9 on compute capability 8.0.
 *
 * NVIDIA's table gives 8.0 sixty-four cores a multiprocessor, as many as an AMD compute unit has.
 */
#ifndef CROSSWAVE_LEVEL_H
#define CROSSWAVE_LEVEL_H

/* CUDA's own headers and our libraries come in several releases. */
#if defined(CW_IN_LIBRARY)
#define CW_CUDA_VERSION cw_cuda_version()
#elif !defined(CW_CUDA_VERSION)
#define CW_CUDA_VERSION 12090
#endif

/* Our libraries learn the capability and the warp from the program, as it starts. */
#ifdef CW_IN_LIBRARY
#define CW_CAPABILITY_MAJOR (cw_capability() / 100)
#define CW_CAPABILITY_MINOR (cw_capability() / 10 % 10)
#else
#define CW_CAPABILITY_MAJOR 8
#define CW_CAPABILITY_MINOR 0
#endif

#ifdef __HIP__
#define CW_CUDACC 1
#define CW_NVCC 1
#define CW_CUDACC_VER_MAJOR 12
#define CW_CUDACC_VER_MINOR 9
#define CW_CUDACC_VER_BUILD 86
#define CW_CUDA_ARCH_LIST 800
#endif

#ifdef __HIP_DEVICE_COMPILE__
#define CW_CUDA_ARCH 800
#endif

/* Zero stands for the hardware's own width. */
#if defined(CW_IN_LIBRARY)
#define CW_WARP_LANES (*cw_has_native_warp() ? 0 : 32)
#elif defined(CW_NATIVE_WARP)
#define CW_WARP_LANES 0
#else
#define CW_WARP_LANES 32
#endif

#endif
