/* hipFFT with cuFFT's complex numbers. */
#ifndef CROSSWAVE_LIBRARIES_HIPFFT_H
#define CROSSWAVE_LIBRARIES_HIPFFT_H

#include "begin_types.h"

#include <hipfft/hipfft.h>

#include "end_types.h"

/* The release that came with CUDA 11.8. */
#define CW_FFT_VER_MAJOR 10
#define CW_FFT_VER_MINOR 9
#define CW_FFT_VER_PATCH 0
#define CW_FFT_VER_BUILD 58
#define CW_FFT_VERSION 10900

/* hipFFT never returns it, and leaves its number free. */
#define CW_FFT_LICENSE_ERROR ((hipfftResult)15)

#endif
