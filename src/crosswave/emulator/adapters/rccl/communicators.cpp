// Making communicators, and ending them.
#include "communicators.h"

#include "groups.h"

namespace adapter {
namespace {

// The members whose work has failed, and those whose program knows how they stand.
struct Failures : std::mutex {
  std::set<std::shared_ptr<Member>> unnoticed;
  std::set<std::weak_ptr<Member>, std::owner_less<>> noticed;
};

void notice(const std::shared_ptr<Member>& member) {
  Failures& failures = crosswave::lasting<Failures>();
  std::lock_guard<std::mutex> lock(failures);
  failures.unnoticed.erase(member);
  failures.noticed.insert(member);
}

void check_exit(int status, void*) {
  Failures& failures = crosswave::lasting<Failures>();
  std::lock_guard<std::mutex> lock(failures);
  if (status || failures.unnoticed.empty()) return;
  std::fflush(nullptr);
  crosswave_die("an NCCL call failed in its stream, and the program did not notice",
                "ask ncclCommGetAsyncError after waiting for the stream");
}

// The job gives each of these ranks the card of each. `then` gets a list with a place for every
// rank.
template <class Card>
std::shared_ptr<Job> swap_cards(std::shared_ptr<Member> member, Ranks ranks, Job::Kind kind,
                                Signature signature, const Card& own,
                                std::function<void(const std::vector<Card>&)> then) {
  const int rank = member->meeting.rank, size = member->meeting.size;
  return std::make_shared<Job>(member, kind, [=] {
    const auto cards = std::make_shared<std::vector<Card>>(size, own);
    const auto card_of = [&](int peer) { return Bytes((char*)&cards->at(peer), sizeof own); };
    Step step = {{}, [=](const Step&) { then(*cards); }};
    step.add_exchange(ranks, {signature, 0}, [&](int) { return card_of(rank); }, card_of);
    return std::vector<Sequence>{{kSetup, {step}}};
  });
}

bool is_blocking(const ncclConfig_t* config, bool usually) {
  if (!config) return usually;
  require(config->magic == 0xcafebeef, "the settings do not start as NCCL_CONFIG_INITIALIZER");
  if (config->blocking == NCCL_CONFIG_UNDEF_INT) return usually;
  require_enum("choice of blocking", config->blocking, 0, 1);
  return config->blocking;
}

// Each process has GPUs of its own, so only those of one process can be the same.
void check_devices(Meeting& meeting, const std::vector<int>& devices) {
  for (int other = 0; other < meeting.size; other++) {
    if (other != meeting.rank && devices[other] == devices[meeting.rank] &&
        meeting.are_in_this_process(only(other))) {
      meeting.fail(
          ncclInvalidUsage,
          text("ranks %d and %d are both on device %d; call cudaSetDevice for each first",
               std::min(other, meeting.rank), std::max(other, meeting.rank), devices[other]));
    }
  }
}

void require_working(const Meeting& meeting) {
  if (meeting.status()) refuse(meeting.status(), "%s", meeting.reason().c_str());
}

// The ranks greet each other, and so learn that all have joined.
void join(ncclComm_t* made, const ncclUniqueId& id, int size, int rank, int device, bool blocks,
          bool waits) {
  answer(made, nullptr);
  const auto member = std::make_shared<Member>(id, size, rank, device);
  Meeting* const meeting = &member->meeting;
  const auto greeting = swap_cards<int>(member, member->everyone(), Job::kSetup,
                                        {"ncclCommInitRank"}, device, [=](const auto& devices) {
                                          release_id(id);
                                          check_devices(*meeting, devices);
                                        });
  create(made, Communicator{member, greeting, blocks});
  greeting->poll();
  if (waits) add_setup(greeting, [member] { require_working(member->meeting); });
}

void get_id(ncclUniqueId* id) { answer(id, make_id()); }

void init_with_settings(ncclComm_t* made, int size, ncclUniqueId id, int rank,
                        ncclConfig_t* config) {
  bool blocks;
  in_group([&] {
    int device;
    require_success(hipGetDevice(&device));
    blocks = is_blocking(config, true);
    join(made, id, size, rank, device, blocks, blocks);
  });
  if (!blocks && !is_in_group()) end_with(ncclInProgress);
}

void init(ncclComm_t* made, int size, ncclUniqueId id, int rank) {
  init_with_settings(made, size, id, rank, nullptr);
}

// More ids only share the load of starting, so the first will do.
void init_with_ids(ncclComm_t* made, int size, int rank, int count, ncclUniqueId* ids,
                   ncclConfig_t* config) {
  require(count > 0 && ids, "there are no ids");
  init_with_settings(made, size, ids[0], rank, config);
  for (int i = 1; i < count; i++) release_id(ids[i]);
}

void init_all(ncclComm_t* made, int count, const int* listed) {
  int present;
  require_success(hipGetDeviceCount(&present));
  require(made && count > 0, "there are no communicators to make");
  const auto device_of = [&](int rank) { return listed ? listed[rank] : rank; };
  for (int rank = 0; rank < count; rank++) {
    require(device_of(rank) >= 0 && device_of(rank) < present,
            "there is no device %d among %d; emulate more with --count", device_of(rank), present);
  }
  const ncclUniqueId id = make_id();
  in_group([&] {
    for (int rank = 0; rank < count; rank++) {
      join(made + rank, id, count, rank, device_of(rank), true, true);
    }
  });
}

// Each rank offers an id, and those of one colour take that of the first among them.
void divide(const Communicator& parent, Ranks ranks, Job::Kind kind, const Signature& signature,
            int colour, int key, ncclComm_t* made, const ncclConfig_t* config) {
  struct Card {
    int colour, key;
    ncclUniqueId id;
  };
  const bool blocks = is_blocking(config, parent.is_blocking);
  const int rank = parent.member->meeting.rank, device = parent.member->device;
  answer(made, nullptr);
  const Card own = {colour, key, make_id()};
  const auto cards = std::make_shared<std::vector<Card>>();
  const auto keep = [cards](const auto& all) { *cards = all; };
  add_setup(swap_cards<Card>(parent.member, ranks, kind, signature, own, keep), [=] {
    std::vector<std::pair<int, int>> order;
    for (int other = 0; other < int(cards->size()); other++) {
      const Card& card = cards->at(other);
      if (ranks & only(other) && card.colour == colour) order.push_back({card.key, other});
    }
    std::ranges::sort(order);
    const int place = std::ranges::find(order, std::pair(key, rank)) - order.begin();
    if (place || colour == NCCL_SPLIT_NOCOLOR) release_id(own.id);
    if (colour == NCCL_SPLIT_NOCOLOR) return;
    join(made, cards->at(order[0].second).id, order.size(), place, device, blocks, true);
  });
}

void split(ncclComm_t handle, int colour, int key, ncclComm_t* made, ncclConfig_t* config) {
  in_group([&] {
    const Communicator& parent = working_communicator(handle);
    divide(parent, parent.member->everyone(), Job::kSetup, {"ncclCommSplit"}, colour, key, made,
           config);
  });
}

void cancel(Turns& turns, Meeting& meeting) {
  turns.cancelled = turns.issued.load();
  meeting.note_step();
}

void shrink(ncclComm_t handle, int* excluded, int count, ncclComm_t* made, ncclConfig_t* config,
            int flags) {
  in_group([&] {
    const Communicator& parent = find<Communicator>(handle);
    Member& member = *parent.member;
    Ranks ranks = member.everyone();
    require(excluded && count > 0, "no rank is excluded");
    for (const int rank : std::span(excluded, count)) {
      require(rank >= 0 && rank < member.meeting.size && rank != member.meeting.rank,
              "rank %d cannot exclude rank %d", member.meeting.rank, rank);
      ranks &= ~only(rank);
    }
    if (flags & NCCL_SHRINK_ABORT) cancel(member.in_streams, member.meeting), notice(parent.member);
    divide(parent, ranks, Job::kRecovery, {"ncclCommShrink"}, 0, 0, made, config);
  });
}

void finalize(ncclComm_t handle) {
  const std::shared_ptr<Member> member = find<Communicator>(handle).member;
  const Turns& turns = member->in_streams;
  crosswave_block([&] {
    for (uint32_t seen; seen = member->meeting.steps(), turns.finished != turns.issued;) {
      member->meeting.await_step(seen, 50);
    }
  });
}

void leave(ncclComm_t handle) {
  Member& member = *find<Communicator>(handle).member;
  member.has_left = true;
  member.meeting.leave();
  destroy<Communicator>(handle);
}

void destroy_communicator(ncclComm_t handle) {
  if (handle) finalize(handle), leave(handle);
}

void abort_communicator(ncclComm_t handle) {
  if (!handle) return;
  const std::shared_ptr<Member> member = find<Communicator>(handle).member;
  notice(member);
  cancel(member->in_streams, member->meeting);
  leave(handle);
}

void get_error(ncclComm_t handle, ncclResult_t* status) {
  const Communicator& communicator = find<Communicator>(handle);
  const bool has_joined = communicator.greeting->poll();
  answer(status, has_joined ? communicator.member->meeting.status() : ncclInProgress);
  if (!has_joined || !*status) return;
  notice(communicator.member);
  tell("NCCL: " + communicator.member->meeting.reason());
}

void get_count(ncclComm_t handle, int* count) {
  answer(count, find<Communicator>(handle).member->meeting.size);
}

void get_rank(ncclComm_t handle, int* rank) {
  answer(rank, find<Communicator>(handle).member->meeting.rank);
}

void get_device(ncclComm_t handle, int* device) {
  answer(device, find<Communicator>(handle).member->device);
}

}  // namespace

Communicator& working_communicator(ncclComm_t handle) {
  Communicator& communicator = find<Communicator>(handle);
  Jobs greeting = {communicator.greeting};
  if (communicator.greeting->status == ncclInProgress) finish_one(greeting, false);
  require_working(communicator.member->meeting);
  return communicator;
}

void expect_notice(const Job& job) {
  [[maybe_unused]] static const int registered = on_exit(check_exit, nullptr);
  tell("NCCL: " + job.reason);
  Failures& failures = crosswave::lasting<Failures>();
  std::lock_guard<std::mutex> lock(failures);
  if (!failures.noticed.contains(job.member)) failures.unnoticed.insert(job.member);
}

PROVIDE(ncclGetUniqueId, get_id);
PROVIDE(ncclCommInitRank, init);
PROVIDE(ncclCommInitRankConfig, init_with_settings);
PROVIDE(ncclCommInitRankScalable, init_with_ids);
PROVIDE(ncclCommInitAll, init_all);
PROVIDE(ncclCommSplit, split);
PROVIDE(ncclCommShrink, shrink);
PROVIDE(ncclCommFinalize, finalize);
PROVIDE(ncclCommDestroy, destroy_communicator);
PROVIDE(ncclCommAbort, abort_communicator);
PROVIDE(ncclCommGetAsyncError, get_error);
PROVIDE(ncclCommCount, get_count);
PROVIDE(ncclCommUserRank, get_rank);
PROVIDE(ncclCommCuDevice, get_device);

}  // namespace adapter
