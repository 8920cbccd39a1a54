/* hipSPARSE with cuSPARSE's complex numbers. */
#ifndef CROSSWAVE_LIBRARIES_HIPSPARSE_H
#define CROSSWAVE_LIBRARIES_HIPSPARSE_H

#include "begin_types.h"

#include <hipsparse/hipsparse.h>

#include "end_types.h"

/* The release that came with CUDA 11.8. */
#define CW_SPARSE_VER_MAJOR 11
#define CW_SPARSE_VER_MINOR 7
#define CW_SPARSE_VER_PATCH 5
#define CW_SPARSE_VER_BUILD 86
#define CW_SPARSE_VERSION 11705

#endif
