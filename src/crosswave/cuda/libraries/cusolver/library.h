// hipSOLVER, and cuSOLVER's meaning for its Jacobi routines.
#include "crosswave/libraries/begin_types.h"

#include <hipsolver/hipsolver.h>
#include <hipsparse/hipsparse.h>

#include "crosswave/libraries/end_types.h"
#include "crosswave/libraries/hipsolver_jacobi.h"
#include "loops/loops.h"
