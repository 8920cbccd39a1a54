/* hipSPARSE with cuSPARSE's complex numbers. */
#ifndef CROSSWAVE_LIBRARIES_HIPSPARSE_H
#define CROSSWAVE_LIBRARIES_HIPSPARSE_H

#include "begin_types.h"

#include <hipsparse/hipsparse.h>

#include "end_types.h"

#endif
