#pragma once

#include <dlfcn.h>
#include <pthread.h>

#include "../device_queries.h"
#include "crosswave/runtime_api.h"
