/* hipRAND, without its claim on the word half. */
#ifndef CROSSWAVE_LIBRARIES_HIPRAND_H
#define CROSSWAVE_LIBRARIES_HIPRAND_H

#include "begin_types.h"

#include <hiprand/hiprand.h>

#include "end_types.h"

#endif
