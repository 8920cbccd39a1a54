// CUB's functions on a warp's lanes.
#ifndef CROSSWAVE_CUB_LANES_H
#define CROSSWAVE_CUB_LANES_H

#include "hipcub.h"

namespace cub {

CW_DEVICE unsigned LaneId() { return crosswave::lane(); }
CW_DEVICE unsigned WarpId() { return rocprim::flat_block_thread_id() / cwWarpSize; }
CW_DEVICE cwLaneMask LaneMaskLt() { return crosswave::first_lanes(LaneId()); }
CW_DEVICE cwLaneMask LaneMaskLe() { return crosswave::first_lanes(LaneId() + 1); }
CW_DEVICE cwLaneMask LaneMaskGt() { return crosswave::first_lanes(cwWarpSize) & ~LaneMaskLe(); }
CW_DEVICE cwLaneMask LaneMaskGe() { return crosswave::first_lanes(cwWarpSize) & ~LaneMaskLt(); }

CW_DEVICE int WARP_ANY(int predicate, crosswave::Members members) {
  return cw_any_sync(members, predicate);
}

CW_DEVICE int WARP_ALL(int predicate, crosswave::Members members) {
  return cw_all_sync(members, predicate);
}

CW_DEVICE cwLaneMask WARP_BALLOT(int predicate, crosswave::Members members) {
  return cw_ballot_sync(members, predicate);
}

template <int Width, int = 0>
CW_DEVICE cwLaneMask WarpMask(unsigned logical_warp) {
  const bool is_repeated = Width < cwWarpSize && (Width & (Width - 1)) == 0;
  return crosswave::first_lanes(Width) << (is_repeated ? logical_warp * Width : 0);
}

template <int Width, class T>
CW_DEVICE T ShuffleUp(T value, int delta, int first_lane, crosswave::Members) {
  const bool inside = int(LaneId() % Width) - delta >= first_lane;
  return crosswave::read_lane(value, LaneId() - (inside ? delta : 0));
}

template <int Width, class T>
CW_DEVICE T ShuffleDown(T value, int delta, int last_lane, crosswave::Members) {
  const bool inside = int(LaneId() % Width) + delta <= last_lane;
  return crosswave::read_lane(value, LaneId() + (inside ? delta : 0));
}

template <int Width, class T>
CW_DEVICE T ShuffleIndex(T value, int source, crosswave::Members) {
  return cw_shfl(value, source, Width);
}

}  // namespace cub

#endif
