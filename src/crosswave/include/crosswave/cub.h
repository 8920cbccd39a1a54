// CUB: hipCUB in the namespace cub, with those parts replaced that show the hardware's width.
#ifndef CROSSWAVE_CUB_H
#define CROSSWAVE_CUB_H

#include "cub/hipcub.h"
#include "cub/lanes.h"
#include "cub/memory.h"
#include "cub/narrow.h"
#include "cub/warp.h"

#endif
