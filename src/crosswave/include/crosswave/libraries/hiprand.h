/* hipRAND, without its claim on the word half. */
#ifndef CROSSWAVE_LIBRARIES_HIPRAND_H
#define CROSSWAVE_LIBRARIES_HIPRAND_H

#include "begin_types.h"

/* HIP declares no half for C, and hipRAND's header needs one. */
#pragma push_macro("__half")
#ifndef __cplusplus
#undef __half
#define __half unsigned short
#endif
#include <hiprand/hiprand.h>
#pragma pop_macro("__half")

#include "end_types.h"

#endif
