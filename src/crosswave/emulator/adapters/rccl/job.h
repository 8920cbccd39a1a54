// Exchanges of messages that never block, so that one thread can see to many of them at once.
#pragma once

#include <chrono>
#include <deque>
#include <span>

#include "meeting.h"

namespace adapter {

using Bytes = std::span<char>;

// What both ends must agree on. It goes ahead of each message.
struct Signature {
  std::string describe() const;
  bool operator==(const Signature&) const = default;

  char routine[24];
  uint64_t count = 0;
  int32_t type = -1, reduction = -1, root = -1;
};

struct Message {
  struct Header {
    Signature signature;
    uint64_t factor;  // The sender's, in a sum of multiples.
  };

  int peer;
  bool is_sent;
  Bytes data;
  Header header, received = {};
  size_t moved = 0;
};

struct Step {
  // A message to each of these ranks, and one from each, this rank included.
  void add_exchange(Ranks ranks, const Message::Header& header,
                    const std::function<Bytes(int)>& sent,
                    const std::function<Bytes(int)>& received);

  std::vector<Message> messages;
  std::function<void(const Step&)> then;
};

struct Sequence {
  Lane lane;
  std::deque<Step> steps = {};
};

// A rank's jobs of one kind run in the order of their making, whichever threads they are on.
struct Turns {
  std::atomic<uint64_t> issued, finished, cancelled;
};

// One rank of one communicator.
struct Member {
  Member(const ncclUniqueId& id, int size, int rank, int device)
      : meeting(id, size, rank), device(device) {}
  Ranks everyone() const { return ~Ranks(0) >> (kMostRanks - meeting.size); }

  Meeting meeting;
  const int device;
  Turns in_streams = {}, in_setup = {};
  std::atomic<bool> has_left = false;
};

class Job {
 public:
  enum Kind { kInStream, kSetup, kRecovery };  // A recovery goes on after a failure.

  // `plan` is called when the job's turn has come. The sequences then advance side by side.
  Job(std::shared_ptr<Member> member, Kind kind, std::function<std::vector<Sequence>()> plan);

  // Does what can be done now, and gives true once the job has ended, well or not.
  bool poll();
  void sleep(int milliseconds) const { member->meeting.await_step(seen_, milliseconds); }
  bool has_moved() const { return has_moved_; }
  bool waits_within_process() const { return member->meeting.are_in_this_process(awaited_); }
  void give_up_if_waiting();

  const std::shared_ptr<Member> member;
  std::atomic<ncclResult_t> status = ncclInProgress;
  std::string reason;

 private:
  void advance(Sequence& sequence);
  bool advance(Lane lane, Message& message);
  void look_for_trouble();
  void fail(ncclResult_t error, const std::string& why);
  void end(ncclResult_t outcome, const std::string& why = "");
  std::string describe_wait(Ranks among) const;

  std::mutex mutex_;
  const Kind kind_;
  Turns& turns_;
  const uint64_t ticket_;
  std::function<std::vector<Sequence>()> plan_;
  std::vector<Sequence> sequences_;
  std::atomic<uint32_t> seen_ = 0;
  std::atomic<Ranks> awaited_ = 0;
  std::atomic<bool> has_moved_ = false;
  Ranks gone_ = 0;
  std::chrono::steady_clock::time_point last_move_;
  bool has_told_ = false;
};

using Jobs = std::vector<std::shared_ptr<Job>>;

// Polls until one of them ends, and takes that one out.
std::shared_ptr<Job> finish_one(Jobs& jobs, bool is_in_stream);

}  // namespace adapter
