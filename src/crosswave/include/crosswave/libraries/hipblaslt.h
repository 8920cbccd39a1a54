/* hipBLASLt, after hipBLAS has been given cuBLAS's types. */
#ifndef CROSSWAVE_LIBRARIES_HIPBLASLT_H
#define CROSSWAVE_LIBRARIES_HIPBLASLT_H

#include "hipblas.h"

#include <hipblaslt/hipblaslt.h>

#endif
