// The memory that the ranks of a communicator share, whether they are threads or processes.
//
// It is a file without a name, which the others open through /proc. So nothing is left behind, and
// each rank's lock on one byte of it tells whether that rank still lives.
#pragma once

#include <rccl/rccl.h>

#include <atomic>
#include <string>

#include "../call.h"

namespace adapter {

constexpr int kMostRanks = 64;
using Ranks = uint64_t;  // A bit for each.

constexpr Ranks only(int rank) { return Ranks(1) << rank; }

// Messages keep their order within a lane.
enum Lane { kCollectives, kPairs, kSetup, kLanes };

// Bytes on their way from one rank to another. Each call moves as many as it can.
class Ring {
 public:
  size_t put(const char* data, size_t size);
  size_t take(char* data, size_t size);

 private:
  static constexpr size_t kBytes = 1 << 17;
  alignas(64) std::atomic<size_t> written_;
  alignas(64) std::atomic<size_t> read_;
  alignas(64) char bytes_[kBytes];
};

// An id is good for as long as its maker holds it.
ncclUniqueId make_id();
void release_id(const ncclUniqueId& id);

// One rank's place in the meeting.
class Meeting {
 public:
  Meeting(const ncclUniqueId& id, int size, int rank);
  Meeting(const Meeting&) = delete;
  ~Meeting();

  Ring& ring(Lane lane, int from, int to) { return rings_[(lane * size + from) * size + to]; }

  // A count that grows whenever anything changes.
  uint32_t steps() const;
  void note_step();
  void await_step(uint32_t seen, int milliseconds) const;

  // Says that at `steps` this rank could do nothing until one of those others did.
  void note_stuck(uint32_t steps, Ranks awaited);
  void note_free();
  bool is_deadlocked(uint32_t steps) const;

  void leave();
  Ranks gone_among(Ranks ranks) const;
  bool are_in_this_process(Ranks ranks) const;

  // The first failure stands for all the ranks.
  void fail(ncclResult_t status, const std::string& reason);
  ncclResult_t status() const;
  std::string reason() const;

  const int size, rank;

 private:
  struct Board;

  void take_seat();
  void close();

  int file_ = -1;
  Board* board_ = nullptr;
  Ring* rings_ = nullptr;
};

}  // namespace adapter
