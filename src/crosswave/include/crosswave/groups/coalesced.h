// Any set of a warp's lanes. Ranks, and the bits of masks, count the members only.
#ifndef CROSSWAVE_GROUPS_COALESCED_H
#define CROSSWAVE_GROUPS_COALESCED_H

#include "group.h"

namespace cooperative_groups {

class coalesced_group : public thread_group {
 public:
  CW_DEVICE explicit coalesced_group(crosswave::Lanes lanes, unsigned meta_rank = 0,
                                     unsigned meta_size = 1)
      : thread_group({crosswave::GroupKind::lanes, crosswave::count_lanes(lanes),
                      crosswave::count_lanes(lanes & crosswave::lower_lanes()), lanes}),
        meta_rank_(meta_rank),
        meta_size_(meta_size) {}

  CW_DEVICE void sync() const { cw_peers().sync(); }
  CW_DEVICE unsigned size() const { return thread_group::size(); }
  CW_DEVICE unsigned num_threads() const { return size(); }
  CW_DEVICE unsigned thread_rank() const { return thread_group::thread_rank(); }
  CW_DEVICE unsigned meta_group_rank() const { return meta_rank_; }
  CW_DEVICE unsigned meta_group_size() const { return meta_size_; }

  template <class T>
  CW_DEVICE T shfl(CW_SHUFFLED T value, CW_SHUFFLED unsigned rank) const {
    const unsigned source =
        rank == 0 ? crosswave::lowest_lane(lanes()) : crosswave::lane_of_rank(lanes(), rank);
    return cw_peers().read(value, source);
  }

  template <class T>
  CW_DEVICE T shfl_up(CW_SHUFFLED T value, CW_SHUFFLED unsigned delta) const {
    return shfl(value, thread_rank() - (delta <= thread_rank() ? delta : 0));
  }

  template <class T>
  CW_DEVICE T shfl_down(CW_SHUFFLED T value, CW_SHUFFLED unsigned delta) const {
    return shfl(value, thread_rank() + (delta < size() - thread_rank() ? delta : 0));
  }

  CW_DEVICE int any(int predicate) const { return (cw_peers().ballot(predicate) & lanes()) != 0; }

  CW_DEVICE int all(int predicate) const { return !any(!predicate); }

  CW_DEVICE cwLaneMask ballot(int predicate) const { return by_rank(cw_peers().ballot(predicate)); }

  template <class T>
  CW_DEVICE cwLaneMask match_any(T value) const {
    return by_rank(crosswave::matching_lanes(cw_peers(), value));
  }

  template <class T>
  CW_DEVICE cwLaneMask match_all(T value, int& all_same) const {
    all_same = crosswave::matching_lanes(cw_peers(), value) == lanes();
    return all_same ? crosswave::first_lanes(size()) : 0;
  }

  template <class T, class Combine>
  CW_DEVICE T cw_reduce(T value, Combine& combine) const {
    return crosswave::reduce_lanes(cw_peers(), value, combine);
  }

  template <class T, class Combine>
  CW_DEVICE T cw_scan(T value, Combine& combine) const {
    return crosswave::scan_lanes(cw_peers(), lanes(), value, combine);
  }

  template <class T>
  CW_DEVICE T cw_previous(T value) const {
    return shfl_up(value, 1);
  }

 private:
  CW_DEVICE crosswave::Lanes lanes() const { return cw_state().lanes; }

  CW_DEVICE cwLaneMask by_rank(crosswave::Lanes chosen) const {
    cwLaneMask mask = 0;
    for (chosen &= lanes(); chosen != 0; chosen &= chosen - 1) {
      const crosswave::Lanes below = crosswave::first_lanes(crosswave::lowest_lane(chosen));
      mask |= cwLaneMask(1) << crosswave::count_lanes(lanes() & below);
    }
    return mask;
  }

  unsigned meta_rank_, meta_size_;
};

CW_DEVICE coalesced_group coalesced_threads() {
  return coalesced_group(crosswave::wave_ballot(true) & crosswave::warp_lanes());
}

}  // namespace cooperative_groups

#endif
