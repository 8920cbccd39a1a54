// Tiles whose size is known when compiling. One that fits in a wave works in registers; a larger
// one passes a value for each wave through shared memory.
#ifndef CROSSWAVE_GROUPS_TILE_H
#define CROSSWAVE_GROUPS_TILE_H

#include "group.h"
#include "rendezvous.h"

namespace crosswave {

template <unsigned Size, bool = (Size <= cwWarpSize)>
class Tile : public cooperative_groups::thread_group {
 public:
  CW_DEVICE Tile() : thread_group({GroupKind::lanes, Size, thread_rank(), lanes()}) {}

  static CW_DEVICE Peers cw_peers() { return whole_run(Size); }
  static CW_DEVICE void sync() { cw_peers().sync(); }
  static CW_DEVICE unsigned thread_rank() { return wave_lane() % Size; }
  static CW_DEVICE int any(int predicate) { return (cw_peers().ballot(predicate) & lanes()) != 0; }

  template <class T>
  static CW_DEVICE T shfl(CW_SHUFFLED T value, unsigned rank) {
    return cw_peers().read(value, start() + rank % Size);
  }

  template <class T, class Combine>
  static CW_DEVICE T cw_reduce(T value, Combine& combine) {
    return reduce_run<Size>(value, combine);
  }

  template <class T, class Combine>
  static CW_DEVICE T cw_scan(T value, Combine& combine) {
    return scan_run<Size>(value, combine);
  }

  template <class T>
  static CW_DEVICE T cw_previous(T value) {
    return shfl(value, thread_rank() - 1);
  }

 private:
  static CW_DEVICE unsigned start() { return wave_lane() - thread_rank(); }
  static CW_DEVICE Lanes lanes() { return first_lanes(Size) << start(); }
};

template <unsigned Size>
class Tile<Size, false> {
  typedef Tile<64, true> Wave64;

 public:
  static CW_DEVICE void sync() { is_one_wave() ? Wave64::sync() : sync_waves<Size>(); }
  static CW_DEVICE unsigned thread_rank() {
    return is_one_wave() ? wave_lane() : block_rank() % Size;
  }

  static CW_DEVICE int any(int predicate) {
    if (is_one_wave()) return Wave64::any(predicate);
    return exchange(int(whole_run(wave_width()).ballot(predicate) != 0), 0, [](const int* found) {
      int result = 0;
      for (unsigned i = 0; i < waves(); i++) result |= found[i];
      return result;
    });
  }

  template <class T>
  static CW_DEVICE T shfl(CW_SHUFFLED T value, unsigned rank) {
    if (is_one_wave()) return Wave64::shfl(value, rank);
    return exchange(value, rank % wave_width(),
                    [=](const T* offered) { return offered[rank % Size / wave_width()]; });
  }

  template <class T, class Combine>
  static CW_DEVICE T cw_reduce(T value, Combine& combine) {
    value = wave_width() == 64 ? reduce_run<64>(value, combine) : reduce_run<32>(value, combine);
    if (is_one_wave()) return value;
    return exchange(value, 0, [&](const T* parts) {
      T total = parts[0];
      for (unsigned i = 1; i < waves(); i++) total = combine(total, parts[i]);
      return total;
    });
  }

  template <class T, class Combine>
  static CW_DEVICE T cw_scan(T value, Combine& combine) {
    value = wave_width() == 64 ? scan_run<64>(value, combine) : scan_run<32>(value, combine);
    if (is_one_wave()) return value;
    return exchange(value, wave_width() - 1, [&](const T* parts) {
      for (unsigned i = wave(); i > 0; i--) value = combine(parts[i - 1], value);
      return value;
    });
  }

  template <class T>
  static CW_DEVICE T cw_previous(T value) {
    const T neighbour = whole_run(wave_width()).read(value, wave_lane() - 1);
    if (is_one_wave()) return neighbour;
    return exchange(value, wave_width() - 1, [&](const T* lasts) {
      return wave_lane() == 0 && wave() > 0 ? lasts[wave() - 1] : neighbour;
    });
  }

 private:
  static CW_DEVICE unsigned waves() { return Size / wave_width(); }
  static CW_DEVICE bool is_one_wave() { return waves() == 1; }
  static CW_DEVICE unsigned wave() { return thread_rank() / wave_width(); }

  // Bytes, because a shared variable may have no constructor.
  template <class T>
  static CW_DEVICE T* slots() {
    alignas(T) __shared__ unsigned char bytes[most_waves * sizeof(T)];
    return reinterpret_cast<T*>(bytes) + (wave_in_block() - wave());
  }

  // One lane of each wave offers its value. `read` gets them all, in the order of the waves.
  template <class T, class Read>
  static CW_DEVICE T exchange(CW_SHUFFLED T value, unsigned lane, Read read) {
    if (wave_lane() == lane) __builtin_memcpy((void*)(slots<T>() + wave()), &value, sizeof(T));
    sync();
    const T result = read(slots<T>());
    sync();
    return result;
  }
};

}  // namespace crosswave

namespace cooperative_groups {

template <unsigned Size, class Parent = void>
class thread_block_tile;

template <unsigned Size>
class thread_block_tile<Size, void> : public crosswave::Tile<Size> {
  static_assert(Size > 0 && Size <= 1024 && (Size & (Size - 1)) == 0,
                "the size of a tile must be a power of two, up to 1024");

 public:
  CW_DEVICE thread_block_tile(unsigned meta_rank, unsigned meta_size)
      : meta_rank_(meta_rank), meta_size_(meta_size) {}

  static constexpr CW_HOST_DEVICE unsigned size() { return Size; }
  static constexpr CW_HOST_DEVICE unsigned num_threads() { return Size; }
  CW_DEVICE unsigned meta_group_rank() const { return meta_rank_; }
  CW_DEVICE unsigned meta_group_size() const { return meta_size_; }

  CW_DEVICE int all(int predicate) const { return !this->any(!predicate); }

  template <class T>
  CW_DEVICE T shfl_up(CW_SHUFFLED T value, CW_SHUFFLED unsigned delta) const {
    return read(value, crosswave::source_below(delta, width()));
  }

  template <class T>
  CW_DEVICE T shfl_down(CW_SHUFFLED T value, CW_SHUFFLED unsigned delta) const {
    return read(value, crosswave::source_above(delta, width()));
  }

  template <class T>
  CW_DEVICE T shfl_xor(CW_SHUFFLED T value, CW_SHUFFLED unsigned flip) const {
    return read(value, crosswave::source_across(flip, width()));
  }

  CW_DEVICE cwLaneMask ballot(int predicate) const {
    return by_rank(crosswave::whole_run(Size).ballot(predicate));
  }

  template <class T>
  CW_DEVICE cwLaneMask match_any(T value) const {
    return by_rank(crosswave::matching_lanes(crosswave::whole_run(Size), value));
  }

  template <class T>
  CW_DEVICE cwLaneMask match_all(T value, int& all_same) const {
    const cwLaneMask matches = match_any(value);
    all_same = matches == ballot(true);
    return all_same ? matches : 0;
  }

 private:
  static CW_DEVICE unsigned width() {
    static_assert(Size <= cwWarpSize,
                  "a tile larger than a warp has only sync, shfl, any, all, reduce and the scans");
    return Size;
  }

  template <class T>
  static CW_DEVICE T read(CW_SHUFFLED T value, unsigned lane) {
    return crosswave::whole_run(Size).read(value, crosswave::warp_start() + lane);
  }

  CW_DEVICE cwLaneMask by_rank(crosswave::Lanes lanes) const {
    const unsigned start = crosswave::wave_lane() - this->thread_rank();
    return lanes >> start & crosswave::first_lanes(width());
  }

  unsigned meta_rank_, meta_size_;
};

template <unsigned Size, class Parent>
class thread_block_tile : public thread_block_tile<Size> {
 public:
  using thread_block_tile<Size>::thread_block_tile;
};

CW_DEVICE thread_block_tile<1> this_thread() {
  return thread_block_tile<1>(crosswave::block_rank(), crosswave::block_size());
}

}  // namespace cooperative_groups

#endif
