/* hipFFT with cuFFT's complex numbers. */
#ifndef CROSSWAVE_LIBRARIES_HIPFFT_H
#define CROSSWAVE_LIBRARIES_HIPFFT_H

#include "begin_types.h"

#include <hipfft/hipfft.h>

#include "end_types.h"

/* hipFFT never returns it, and leaves its number free. */
#define CW_FFT_LICENSE_ERROR ((hipfftResult)15)

#endif
