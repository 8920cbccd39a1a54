/* hipFFT's extensions, with cuFFT's complex numbers. */
#ifndef CROSSWAVE_LIBRARIES_HIPFFTXT_H
#define CROSSWAVE_LIBRARIES_HIPFFTXT_H

#include "hipfft.h"

#include <hipfft/hipfftXt.h>

#endif
