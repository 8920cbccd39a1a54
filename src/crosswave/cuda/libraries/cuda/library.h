// The HIP side of libcuda.
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "../../../companion/service.h"
#include "../device_queries.h"
#include "crosswave/graphs.h"
#include "crosswave/libraries/driver.h"
#include "crosswave/texture_objects.h"
