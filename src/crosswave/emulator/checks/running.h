// Work in progress, and for a launch its blocks and waves, with what each checker keeps there.
#pragma once

#include <deque>

#include "buffer.h"
#include "warp_syncs.h"

namespace crosswave::checks {

constexpr unsigned kMostWarps = 1024 / kWarp;

struct BlockState;
struct Running;

// A buffer as the blocks on one host thread see it, so that an access needs no lock.
struct View {
  char* start = nullptr;
  size_t size = 0;
  std::shared_ptr<Buffer> buffer = {};
  uint64_t floor = 0;               // Every stamp below it is ordered before this launch.
  std::vector<Use> unordered = {};  // The work of other streams that is not.
  bool has_unordered_copy = false;
  Range read = {}, written = {};
};

// A read of what was never written, or of a lane that is absent.
struct Origin {
  const Site* site;
  Lanes lanes, absent;
  const char* addresses[64];
  Content contents[64];
};

// The garbage that a store last left, and what decided that.
struct LatestGarbage {
  const Site *store, *read;
  Content found, left;
};

// A store that races, unless it leaves these bytes as they were. Or `twins` all make it at once,
// and race unless they store the same.
struct Doubt {
  View* view;
  size_t word;
  Stamp mine, theirs;
  bool theirs_wrote;
  Lanes twins = 0;
  char before[kWord] = {};
};

// What 32 threads have released. Each limit covers the clocks below it.
struct Released {
  uint16_t fenced, published, fenced_for_grid;
};

// Of one group of barriers or masks.
struct Attendance {
  const Site* missed = nullptr;
  Lanes absent = 0, rejoined = 0;
  const Site* rejoined_at = nullptr;
};

struct WaveState {
  Party party(std::string deed, const Site& site, unsigned lane) const;
  const void* place(const Site& site) const;

  BlockState* block;
  unsigned index, first_thread;
  Lanes lanes;  // Those that have a thread.

  unsigned clock;
  uint64_t stamp;  // Its time and first thread.
  bool has_used_stamp;
  WarpSyncs syncs;
  Lanes storing;  // While a store is checked, its lanes and their addresses.
  const int64_t* store_addresses = nullptr;
  std::vector<Doubt> doubts;

  std::vector<Origin> origins;  // One for each site, the latest last.
  LatestGarbage latest_garbage;

  uint64_t barriers;
  const Site *waits_at, *missed;
  Lanes arrived, absent;
  std::vector<Attendance> attendance;
  std::map<const Site*, Lanes> rejoined;  // For machine code.
};

// What one block has released to the others, as clocks below which its accesses are ordered.
struct Releases {
  uint16_t by_warp[kMostWarps], by_grid_barrier[2];
};

// Serves the blocks that run one after another in the same shared memory.
struct BlockState {
  BlockState(Running& launch, const WaveContext& context);

  void begin(uint64_t index);
  // Null unless one live buffer holds the address.
  View* find(const char* address);

  Running& launch;
  const Work& work;
  char* const shared_base;
  uint64_t index = UINT64_MAX;
  std::vector<WaveState> waves;
  std::map<const char*, View> views;
  std::vector<std::map<const char*, View>::node_type> forgotten;
  std::vector<View*> shared_views;
  std::vector<View*> latest_view;  // By site.

  const bool is_lockstep;
  uint64_t first_time, wave_bits;  // Those in which the stamps of a wave's threads agree.
  std::vector<Released> released;
  uint16_t barrier_clock;
  uint64_t barriers, grid_barriers;
  bool has_acquired, has_news;

  uint64_t shuffle_steps = 0;  // A bit for each distance of a shuffle over 64 lanes.
  std::optional<Party> half_step;
};

struct Running {
  // The first call opens the buffer to the device. The caller holds the lock.
  Use& use(const std::shared_ptr<Buffer>& buffer);
  BlockState& block_state(const WaveContext& context, const char* description);
  void finish();

  std::shared_ptr<Work> work;
  std::map<std::shared_ptr<Buffer>, Use> uses = {};
  std::vector<std::pair<std::shared_ptr<Buffer>, Use>> rows = {};  // Of a copy.

  // The rest is for a launch.
  uint64_t serial = 0;
  KernelCode code = {};
  size_t argument_bytes = 0, dynamic_shared_bytes = 0;
  bool is_timed = false;  // Unless it has more blocks than stamps can tell apart.
  std::unique_ptr<Zeros> releases = {};
  std::map<const Buffer*, std::string> earlier_contents = {};
  std::deque<BlockState> blocks = {};
};

// Lanes of one wave that reach one stretch of a buffer: an element each, or all the same one.
// Slow paths take it by value, so that the fast one can keep it in registers.
struct Access {
  Range range() const { return {offset, offset + bytes}; }
  size_t first_word() const { return offset / kWord; }
  size_t end_word() const { return (offset + bytes + kWord - 1) / kWord; }
  unsigned lane_at(size_t at) const { return lane + (std::max(at, offset) - offset) / element; }
  Lanes lanes() const { return lane_range(lane, lane_count); }
  bool is_one_element() const { return bytes == element && lane_count > 1; }  // For several lanes.

  WaveState& wave;
  const Site& site;
  View& view;
  size_t offset, bytes, element;
  unsigned lane, lane_count;
};

inline const char* verb(bool writes) { return writes ? "write" : "read"; }

}  // namespace crosswave::checks
