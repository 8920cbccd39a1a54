/* hipSOLVER with cuSOLVER's complex numbers. Like cuSOLVER, it brings BLAS and sparse calls. */
#ifndef CROSSWAVE_LIBRARIES_HIPSOLVER_H
#define CROSSWAVE_LIBRARIES_HIPSOLVER_H

#include "hipblas.h"
#include "hipsparse.h"

#include "begin_types.h"

#include <hipsolver/hipsolver.h>

#include "end_types.h"

#endif
