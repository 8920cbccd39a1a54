// CUB's collectives whose default width, or whose layout, is that of a warp.
#ifndef CROSSWAVE_CUB_WARP_H
#define CROSSWAVE_CUB_WARP_H

#include "hipcub.h"

namespace crosswave {

// At other widths, hipCUB works only in the first lanes of a wave, and so not in its second warp.
template <int Width>
struct LogicalWarp : std::integral_constant<int, Width> {
#ifdef __HIP_DEVICE_COMPILE__
  static_assert((Width & (Width - 1)) == 0 || cwWarpSize == wave_size,
                "on a GPU with 64-lane waves, a logical warp of CUB must be a power of two wide; "
                "round the width up and pass valid_items, or build with --warp native");
#endif
};

// Where the item of a thread lies in a tile that is striped across each warp.
template <int Items>
CW_DEVICE int warp_striped_index(int thread, int item, int width = cwWarpSize) {
  return thread / width * width * Items + item * width + thread % width;
}

}  // namespace crosswave

namespace cub {

template <class T, int Width = cwWarpSize, int = 0>
using WarpReduce = WaveWarpReduce<T, crosswave::LogicalWarp<Width>::value>;

template <class T, int Width = cwWarpSize, int = 0>
using WarpScan = WaveWarpScan<T, crosswave::LogicalWarp<Width>::value>;

template <class T, int Items, WarpLoadAlgorithm How = WARP_LOAD_DIRECT, int Width = cwWarpSize,
          int = 0>
using WarpLoad = WaveWarpLoad<T, Items, How, Width>;

template <class T, int Items, WarpStoreAlgorithm How = WARP_STORE_DIRECT, int Width = cwWarpSize,
          int = 0>
using WarpStore = WaveWarpStore<T, Items, How, Width>;

template <class T, int Items, int Width = cwWarpSize, int Arch = 0,
          WarpExchangeAlgorithm How = WARP_EXCHANGE_SMEM>
using WarpExchange = WaveWarpExchange<T, Items, Width, Arch, How>;

template <class Key, int Items, int Width = cwWarpSize, class Value = NullType, int = 0>
using WarpMergeSort = WaveWarpMergeSort<Key, Items, Width, Value>;

template <class T, int Items, class Iterator>
CW_DEVICE void LoadDirectWarpStriped(int thread, Iterator tile, T (&items)[Items],
                                     int valid = INT_MAX) {
#pragma unroll
  for (int i = 0; i < Items; i++) {
    const int index = crosswave::warp_striped_index<Items>(thread, i);
    if (index < valid) items[i] = tile[index];
  }
}

template <class T, class Default, int Items, class Iterator>
CW_DEVICE void LoadDirectWarpStriped(int thread, Iterator tile, T (&items)[Items], int valid,
                                     Default missing) {
  for (T& item : items) item = missing;
  LoadDirectWarpStriped(thread, tile, items, valid);
}

template <class T, int Items, class Iterator>
CW_DEVICE void StoreDirectWarpStriped(int thread, Iterator tile, T (&items)[Items],
                                      int valid = INT_MAX) {
#pragma unroll
  for (int i = 0; i < Items; i++) {
    const int index = crosswave::warp_striped_index<Items>(thread, i);
    if (index < valid) tile[index] = items[i];
  }
}

template <class T, int X, int Items, bool Sliced = false, int Y = 1, int Z = 1, int = 0>
class BlockExchange : public WaveBlockExchange<T, X, Items, Sliced, Y, Z> {
  static constexpr int width = X * Y * Z < cwWarpSize ? X * Y * Z : cwWarpSize;

 public:
  using WaveBlockExchange<T, X, Items, Sliced, Y, Z>::WaveBlockExchange;

  template <class Out>
  CW_DEVICE void WarpStripedToBlocked(T (&from)[Items], Out (&to)[Items]) {
    const int thread = RowMajorTid(X, Y, Z);
    int ranks[Items];
    for (int i = 0; i < Items; i++) {
      ranks[i] = crosswave::warp_striped_index<Items>(thread, i, width);
    }
    this->ScatterToBlocked(from, to, ranks);
  }

  template <class Out>
  CW_DEVICE void BlockedToWarpStriped(T (&from)[Items], Out (&to)[Items]) {
    const int thread = RowMajorTid(X, Y, Z), lane = thread % width;
    int ranks[Items];
    for (int i = 0; i < Items; i++) {
      const int in_warp = lane * Items + i;
      ranks[i] = (thread - lane + in_warp % width) * Items + in_warp / width;
    }
    this->ScatterToBlocked(from, to, ranks);
  }

  CW_DEVICE void WarpStripedToBlocked(T (&items)[Items]) { WarpStripedToBlocked(items, items); }
  CW_DEVICE void BlockedToWarpStriped(T (&items)[Items]) { BlockedToWarpStriped(items, items); }
};

}  // namespace cub

#endif
