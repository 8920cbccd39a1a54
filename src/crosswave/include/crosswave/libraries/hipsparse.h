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

/* hipSPARSE takes the workspace here again, though it uses the one that the analysis was given. */
CW_HOST hipsparseStatus_t cwsparseSpSM_solve(hipsparseHandle_t handle, hipsparseOperation_t op_a,
                                             hipsparseOperation_t op_b, const void* alpha,
                                             hipsparseConstSpMatDescr_t a,
                                             hipsparseConstDnMatDescr_t b, hipsparseDnMatDescr_t c,
                                             hipDataType type, hipsparseSpSMAlg_t algorithm,
                                             hipsparseSpSMDescr_t analysis) {
  return hipsparseSpSM_solve(handle, op_a, op_b, alpha, a, b, c, type, algorithm, analysis, NULL);
}

#endif
