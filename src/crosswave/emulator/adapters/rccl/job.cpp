#include "job.h"

#include <bit>
#include <cstring>

#include "reductions.h"

namespace adapter {
namespace {

constexpr char kLimitVariable[] = "CROSSWAVE_NCCL_TIMEOUT";
constexpr double kSecondsToNote = 60, kUsualLimit = 1800;

double limit_in_seconds() {
  static const double limit = [] {
    const char* const given = std::getenv(kLimitVariable);
    if (!given || !*given) return kUsualLimit;
    char* end;
    const double seconds = std::strtod(given, &end);
    if (!*end && seconds > 0) return seconds;
    crosswave_die(text("%s is '%s'", kLimitVariable, given).c_str(),
                  "give a number of seconds above zero");
  }();
  return limit;
}

}  // namespace

std::string Signature::describe() const {
  if (type < 0) return count ? text("%s of %lu bytes", routine, count) : routine;
  return text("%s of %lu %s", routine, count, type_name(ncclDataType_t(type))) +
         (reduction < 0 ? "" : text(" by %s", reduction_name(reduction))) +
         (root < 0 ? "" : text(" with root %d", root));
}

void Step::add_exchange(Ranks ranks, const Message::Header& header,
                        const std::function<Bytes(int)>& sent,
                        const std::function<Bytes(int)>& received) {
  for (; ranks; ranks &= ranks - 1) {
    const int peer = std::countr_zero(ranks);
    messages.push_back({peer, true, sent(peer), header});
    messages.push_back({peer, false, received(peer), header});
  }
}

Job::Job(std::shared_ptr<Member> member, Kind kind, std::function<std::vector<Sequence>()> plan)
    : member(member),
      kind_(kind),
      turns_(kind == kInStream ? member->in_streams : member->in_setup),
      ticket_(turns_.issued++),
      plan_(std::move(plan)) {}

bool Job::poll() {
  std::lock_guard lock(mutex_);
  Meeting& meeting = member->meeting;
  if (status != ncclInProgress) return true;
  seen_ = meeting.steps(), has_moved_ = false, awaited_ = 0;
  if (turns_.finished != ticket_) return false;
  if (ticket_ < turns_.cancelled) return end(ncclSuccess), true;
  if (member->has_left) return end(ncclInvalidUsage, "the communicator has been destroyed"), true;
  if (meeting.status() && kind_ != kRecovery) return end(meeting.status(), meeting.reason()), true;
  if (plan_) {
    sequences_ = std::exchange(plan_, nullptr)();
    has_moved_ = true;
  }
  for (Sequence& sequence : sequences_) advance(sequence);
  if (status == ncclInProgress && !awaited_) end(ncclSuccess);
  if (status != ncclInProgress) return true;
  if (has_moved_) {
    last_move_ = std::chrono::steady_clock::now();
    meeting.note_step();
  } else {
    look_for_trouble();
  }
  return status != ncclInProgress;
}

void Job::advance(Sequence& sequence) {
  for (; !sequence.steps.empty(); sequence.steps.pop_front()) {
    Step& step = sequence.steps.front();
    Ranks awaited = 0;
    for (Message& message : step.messages) {
      if (status != ncclInProgress) return;
      if (!advance(sequence.lane, message)) awaited |= only(message.peer);
    }
    awaited_ |= awaited;
    if (awaited) return;
    if (step.then) step.then(step);
  }
}

bool Job::advance(Lane lane, Message& message) {
  Meeting& meeting = member->meeting;
  constexpr size_t kHeader = sizeof message.header;
  Ring& ring = message.is_sent ? meeting.ring(lane, meeting.rank, message.peer)
                               : meeting.ring(lane, message.peer, meeting.rank);
  const Bytes header((char*)(message.is_sent ? &message.header : &message.received), kHeader);
  while (message.moved < kHeader + message.data.size()) {
    const Bytes left = message.moved < kHeader ? header.subspan(message.moved)
                                               : message.data.subspan(message.moved - kHeader);
    const size_t size =
        message.is_sent ? ring.put(left.data(), left.size()) : ring.take(left.data(), left.size());
    if (!size) return false;
    has_moved_ = true;
    message.moved += size;
    const Signature &ours = message.header.signature, &theirs = message.received.signature;
    if (!message.is_sent && message.moved == kHeader && ours != theirs) {
      fail(ncclInvalidUsage,
           text("the ranks disagree: rank %d has %s, and rank %d has %s", meeting.rank,
                ours.describe().c_str(), message.peer, theirs.describe().c_str()));
      return false;
    }
  }
  return true;
}

void Job::look_for_trouble() {
  Meeting& meeting = member->meeting;
  // Those were gone before this poll, so it has seen all that they sent.
  if (const Ranks lost = gone_ & awaited_) {
    return fail(ncclRemoteError,
                describe_wait(lost) + ", which has ended or given up its communicator");
  }
  gone_ = meeting.gone_among(awaited_);
  if (kind_ == kInStream) {
    meeting.note_stuck(seen_, awaited_);
    if (meeting.is_deadlocked(seen_)) {
      return fail(ncclInvalidUsage,
                  "the ranks wait for each other: " + describe_wait(awaited_) +
                      "\n  hint: make the same calls in the same order on each rank, and put sends "
                      "and receives that depend on each other in one group");
    }
  }
  const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - last_move_;
  if (waited.count() > limit_in_seconds()) {
    fail(ncclSystemError,
         text("%s, and gives up after %g s\n  hint: if that rank is only slow, "
              "set %s to more seconds",
              describe_wait(awaited_).c_str(), limit_in_seconds(), kLimitVariable));
  } else if (waited.count() > kSecondsToNote && !std::exchange(has_told_, true)) {
    crosswave_warn(
        text("NCCL: %s, and has done so for %g s", describe_wait(awaited_).c_str(), kSecondsToNote)
            .c_str());
  }
}

void Job::give_up_if_waiting() {
  std::lock_guard lock(mutex_);
  if (status != ncclInProgress || !awaited_) return;
  fail(ncclInvalidUsage, describe_wait(awaited_) +
                             ", and every thread of the program waits for a GPU\n  hint: make the "
                             "call for each rank before waiting for any");
}

std::string Job::describe_wait(Ranks among) const {
  for (const Sequence& sequence : sequences_) {
    if (sequence.steps.empty()) continue;
    for (const Message& each : sequence.steps.front().messages) {
      if (among & only(each.peer) && each.moved < sizeof each.header + each.data.size()) {
        return text("rank %d waits in %s for rank %d", member->meeting.rank,
                    each.header.signature.describe().c_str(), each.peer);
      }
    }
  }
  return "";
}

void Job::fail(ncclResult_t error, const std::string& why) {
  member->meeting.fail(error, why);
  end(error, why);
}

void Job::end(ncclResult_t outcome, const std::string& why) {
  if (kind_ == kInStream) member->meeting.note_free();
  reason = why, status = outcome;
  turns_.finished++;
  member->meeting.note_step();
}

std::shared_ptr<Job> finish_one(Jobs& jobs, bool is_in_stream) {
  std::unique_ptr<void, decltype(&crosswave_end_stall)> stall(nullptr, crosswave_end_stall);
  for (;;) {
    bool has_moved = false, is_local = is_in_stream;
    for (std::shared_ptr<Job> job : jobs) {
      if (job->poll()) return std::erase(jobs, job), job;
      has_moved |= job->has_moved();
      is_local &= job->waits_within_process();
    }
    if (has_moved || !is_local) {
      stall.reset();
    } else if (!stall) {
      stall.reset(crosswave_begin_stall());
    } else if (crosswave_is_hopeless(stall.get())) {
      for (const auto& job : jobs) job->give_up_if_waiting();
    }
    // Only the first one's steps end the sleep early.
    if (!has_moved) jobs.front()->sleep(jobs.size() > 1 ? 1 : 50);
  }
}

}  // namespace adapter
