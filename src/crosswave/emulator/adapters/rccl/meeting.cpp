#include "meeting.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <bit>
#include <cstring>
#include <map>

namespace adapter {

struct Meeting::Board {
  struct Seat {
    std::atomic<int> process;
    std::atomic<uint64_t> stuck_at;  // One more than the count of steps, or zero.
    std::atomic<Ranks> awaited;
  };

  std::atomic<uint32_t> steps;
  std::atomic<int> size;
  std::atomic<bool> is_failing;
  std::atomic<ncclResult_t> status;
  char reason[400];
  Seat seats[kMostRanks];
};

namespace {

// Its last digit is the version of all that the ranks share.
constexpr char kMark[8] = "cw-rcl1";
constexpr size_t kBoardBytes = crosswave::kPage;

struct Id {
  char mark[8], machine[40];
  int process, file;
  ino_t inode;  // Tells the file from a later one with the same descriptor.
};

struct HeldIds : std::mutex, std::map<ino_t, int> {};

Id read_id(const ncclUniqueId& given) {
  Id id;
  std::memcpy(&id, &given, sizeof id);
  return id;
}

Id id_of_this_machine() {
  Id id = {};
  std::memcpy(id.mark, kMark, sizeof kMark);
  if (FILE* file = std::fopen("/proc/sys/kernel/random/boot_id", "re")) {
    std::fread(id.machine, 1, sizeof id.machine, file);
    std::fclose(file);
  }
  return id;
}

void require_system(bool holds) {
  if (!holds) refuse(ncclSystemError, "cannot share memory with the other ranks: %m");
}

int open_file(const Id& id) {
  require(std::memcmp(id.mark, kMark, sizeof kMark) == 0,
          "the id does not come from ncclGetUniqueId; send all its bytes to each rank");
  if (std::memcmp(id.machine, id_of_this_machine().machine, sizeof id.machine) != 0) {
    refuse(ncclSystemError, "the id is from another machine, and emulated ranks must share one");
  }
  const std::string path = text("/proc/%d/fd/%d", id.process, id.file);
  struct stat status;
  if (stat(path.c_str(), &status) != 0 || status.st_ino != id.inode) {
    refuse(ncclRemoteError,
           "the id has been used already, or process %d, which made it, has ended or is out of "
           "reach",
           id.process);
  }
  const int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
  require_system(file >= 0);
  return file;
}

void* map(int file, size_t offset, size_t size) {
  void* const start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
  require_system(start != MAP_FAILED);
  return start;
}

struct flock seat_lock(short type, int rank) { return {type, SEEK_SET, rank, 1, 0}; }

size_t ring_bytes(int ranks) { return sizeof(Ring) * kLanes * ranks * ranks; }

}  // namespace

size_t Ring::put(const char* data, size_t size) {
  const size_t at = written_ % kBytes;
  size = std::min({size, kBytes - (written_ - read_), kBytes - at});
  std::memcpy(bytes_ + at, data, size);
  written_ += size;
  return size;
}

size_t Ring::take(char* data, size_t size) {
  const size_t at = read_ % kBytes;
  size = std::min({size, written_ - read_, kBytes - at});
  std::memcpy(data, bytes_ + at, size);
  read_ += size;
  return size;
}

ncclUniqueId make_id() {
  Id id = id_of_this_machine();
  struct stat status;
  id.process = getpid(), id.file = memfd_create("crosswave-rccl", MFD_CLOEXEC);
  require_system(id.file >= 0 && !ftruncate(id.file, kBoardBytes) && !fstat(id.file, &status));
  id.inode = status.st_ino;
  HeldIds& held = crosswave::lasting<HeldIds>();
  std::lock_guard<std::mutex> lock(held);
  held[id.inode] = id.file;
  ncclUniqueId made = {};
  std::memcpy(&made, &id, sizeof id);
  return made;
}

void release_id(const ncclUniqueId& given) {
  const Id id = read_id(given);
  HeldIds& held = crosswave::lasting<HeldIds>();
  std::lock_guard<std::mutex> lock(held);
  if (id.process == getpid() && held.erase(id.inode)) ::close(id.file);
}

Meeting::Meeting(const ncclUniqueId& id, int size, int rank) : size(size), rank(rank) {
  static_assert(sizeof(Board) <= kBoardBytes);
  require(rank >= 0 && rank < size, "there is no rank %d among %d", rank, size);
  if (size > kMostRanks) lacks("more than 64 ranks");
  file_ = open_file(read_id(id));
  try {
    board_ = static_cast<Board*>(map(file_, 0, kBoardBytes));
    take_seat();
    require_system(ftruncate(file_, kBoardBytes + ring_bytes(size)) == 0);
    rings_ = static_cast<Ring*>(map(file_, kBoardBytes, ring_bytes(size)));
  } catch (...) {
    close();
    throw;
  }
}

Meeting::~Meeting() { close(); }

void Meeting::close() {
  if (rings_) munmap(rings_, ring_bytes(size));
  if (board_) munmap(board_, kBoardBytes);
  ::close(file_);
}

void Meeting::take_seat() {
  int agreed = 0, occupant = 0;
  struct flock lock = seat_lock(F_WRLCK, rank);
  if (!board_->size.compare_exchange_strong(agreed, size) && agreed != size) {
    fail(ncclInvalidUsage,
         text("rank %d counts %d ranks, and another counts %d", rank, size, agreed));
  } else if (fcntl(file_, F_OFD_SETLK, &lock) != 0 ||
             !board_->seats[rank].process.compare_exchange_strong(occupant, getpid())) {
    fail(ncclInvalidUsage, text("two ranks have the number %d", rank));
  } else {
    return;
  }
  refuse(ncclInvalidUsage, "%s", reason().c_str());
}

uint32_t Meeting::steps() const { return board_->steps; }

void Meeting::note_step() {
  board_->steps++;
  syscall(SYS_futex, &board_->steps, FUTEX_WAKE, INT_MAX);
}

void Meeting::await_step(uint32_t seen, int milliseconds) const {
  const timespec limit = {0, milliseconds * 1'000'000L};
  syscall(SYS_futex, &board_->steps, FUTEX_WAIT, seen, &limit);
}

void Meeting::note_stuck(uint32_t steps, Ranks awaited) {
  board_->seats[rank].awaited = awaited;
  board_->seats[rank].stuck_at = steps + uint64_t(1);
}

void Meeting::note_free() { board_->seats[rank].stuck_at = 0; }

// It is so if this rank, and all that it waits for through others, are stuck at the same step.
bool Meeting::is_deadlocked(uint32_t steps) const {
  for (Ranks due = only(rank), seen = 0; due; due &= ~seen) {
    const int next = std::countr_zero(due);
    if (board_->seats[next].stuck_at != steps + uint64_t(1)) return false;
    due |= board_->seats[next].awaited;
    seen |= only(next);
  }
  return board_->steps == steps;
}

void Meeting::leave() {
  struct flock lock = seat_lock(F_UNLCK, rank);
  fcntl(file_, F_OFD_SETLK, &lock);
  note_step();
}

Ranks Meeting::gone_among(Ranks ranks) const {
  Ranks gone = 0;
  for (int other = 0; other < size; other++) {
    struct flock lock = seat_lock(F_WRLCK, other);
    if (other == rank || !(ranks & only(other)) || !board_->seats[other].process) continue;
    if (fcntl(file_, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_UNLCK) gone |= only(other);
  }
  return gone;
}

bool Meeting::are_in_this_process(Ranks ranks) const {
  for (int other = 0; other < size; other++) {
    if (ranks & only(other) && board_->seats[other].process != board_->seats[rank].process) {
      return false;
    }
  }
  return true;
}

void Meeting::fail(ncclResult_t status, const std::string& reason) {
  if (board_->is_failing.exchange(true)) return;
  std::snprintf(board_->reason, sizeof board_->reason, "%s", reason.c_str());
  board_->status = status;
  note_step();
}

ncclResult_t Meeting::status() const { return board_->status; }
std::string Meeting::reason() const { return status() ? board_->reason : "another rank failed"; }

}  // namespace adapter
