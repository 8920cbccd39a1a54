/* The host's part in hipRAND's Mersenne Twister, and its parameters. */
#ifndef CROSSWAVE_LIBRARIES_HIPRAND_MTGP32_H
#define CROSSWAVE_LIBRARIES_HIPRAND_MTGP32_H

#include "hiprand_kernel.h"

#include <hiprand/hiprand_mtgp32_host.h>
#include <rocrand/rocrand_mtgp32_11213.h>

typedef mtgp32_kernel_params_t mtgp32_kernel_params;

#endif
