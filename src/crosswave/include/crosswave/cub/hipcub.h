// hipCUB, read into the namespace cub, which programs reopen to specialise its traits. The names
// that we replace or hide get the prefix Wave, so that hipCUB's own uses keep their meaning.
#ifndef CROSSWAVE_CUB_HIPCUB_H
#define CROSSWAVE_CUB_HIPCUB_H

#include "../rocprim.h"
#include "../warp.h"

#ifdef HIPCUB_CONFIG_HPP_
#error "a file cannot use both hipCUB and CUB; include <cub/cub.cuh> alone, or include it first"
#endif

// hipCUB starts a minimum from the limits of its type. Those of halves go here, because programs
// may give std::numeric_limits their own.
namespace std {
template <class T>
struct cw_limits : numeric_limits<T> {};
}  // namespace std

#define numeric_limits cw_limits
#define hipcub cub
#define BlockExchange WaveBlockExchange
#define LaneId WaveLaneId
#define LaneMaskGe WaveLaneMaskGe
#define LaneMaskGt WaveLaneMaskGt
#define LaneMaskLe WaveLaneMaskLe
#define LaneMaskLt WaveLaneMaskLt
#define LoadDirectWarpStriped WaveLoadDirectWarpStriped
#define Log WaveLog
#define ShuffleDown WaveShuffleDown
#define ShuffleIndex WaveShuffleIndex
#define ShuffleUp WaveShuffleUp
#define StoreDirectWarpStriped WaveStoreDirectWarpStriped
#define ThreadLoad WaveThreadLoad
#define ThreadStore WaveThreadStore
#define WARP_ALL WaveWARP_ALL
#define WARP_ANY WaveWARP_ANY
#define WARP_BALLOT WaveWARP_BALLOT
#define WarpExchange WaveWarpExchange
#define WarpId WaveWarpId
#define WarpLoad WaveWarpLoad
#define WarpMask WaveWarpMask
#define WarpMergeSort WaveWarpMergeSort
#define WarpReduce WaveWarpReduce
#define WarpScan WaveWarpScan
#define WarpStore WaveWarpStore

#include <hipcub/device/device_for.hpp>
#include <hipcub/hipcub.hpp>

#undef numeric_limits
#undef hipcub
#undef BlockExchange
#undef LaneId
#undef LaneMaskGe
#undef LaneMaskGt
#undef LaneMaskLe
#undef LaneMaskLt
#undef LoadDirectWarpStriped
#undef Log
#undef ShuffleDown
#undef ShuffleIndex
#undef ShuffleUp
#undef StoreDirectWarpStriped
#undef ThreadLoad
#undef ThreadStore
#undef WARP_ALL
#undef WARP_ANY
#undef WARP_BALLOT
#undef WarpExchange
#undef WarpId
#undef WarpLoad
#undef WarpMask
#undef WarpMergeSort
#undef WarpReduce
#undef WarpScan
#undef WarpStore

namespace hipcub = cub;

// The release of CUB whose interface hipCUB 3.4 follows.
#define CW_CUB_VERSION 200500

#define CW_CUB_DEBUG_EXIT(status) \
  if (HipcubDebug(status)) exit(1)

#endif
