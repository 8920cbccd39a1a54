// Cooperative groups. HIP's own have the hardware's width and lack most of CUDA's operations.
#ifndef CROSSWAVE_GROUPS_H
#define CROSSWAVE_GROUPS_H

// As in CUDA, a host compiler sees nothing here.
#ifdef __HIP__
#include "groups/block.h"
#include "groups/coalesced.h"
#include "groups/grid.h"
#include "groups/partition.h"
#include "groups/tile.h"
#endif

#endif
