#include "groups.h"

namespace adapter {
namespace {

struct Group {
  int depth = 0, error = ncclSuccess;
  Jobs setups;
  std::map<Job*, std::function<void()>> sequels;
  std::vector<Request> requests;
};

Group& open_group() { return crosswave::per_thread<Group>(); }

// All of them end even if one fails, as other ranks wait for each.
void finish_setups(Group& group) {
  while (!group.setups.empty()) {
    const auto job = finish_one(group.setups, false);
    const auto then = std::move(group.sequels.extract(job.get()).mapped());
    try {
      if (job->status) refuse(job->status, "%s", job->reason.c_str());
      then();
    } catch (...) {
      group.error = status_of_exception();
    }
  }
}

// Gives the work for one run of the requests, in which each communicator's take their turn.
std::function<void()> start(const std::vector<Request>& requests) {
  std::map<std::shared_ptr<Member>, std::vector<Request>> by_member;
  for (const Request& request : requests) by_member[request.member].push_back(request);
  Jobs jobs;
  for (const auto& [member, own] : by_member) {
    jobs.push_back(std::make_shared<Job>(member, Job::kInStream, [own] { return plan(own); }));
  }
  return [jobs]() mutable {
    while (!jobs.empty()) {
      if (const auto job = finish_one(jobs, true); job->status) expect_notice(*job);
    }
  };
}

void make_wait(hipStream_t later, hipStream_t earlier) {
  hipEvent_t event;
  require_success(hipEventCreateWithFlags(&event, hipEventDisableTiming));
  const std::unique_ptr<ihipEvent_t, decltype(&hipEventDestroy)> owner(event, hipEventDestroy);
  require_success(hipEventRecord(event, earlier));
  require_success(hipStreamWaitEvent(later, event, 0));
}

// As in NCCL, they all run in the first of their streams, and the other streams meet it there.
void queue_for_device(int device, const std::vector<Request>& requests) {
  const OnDevice chosen(device);
  const hipStream_t first = requests.front().stream;
  std::set<hipStream_t> others;
  for (const Request& request : requests) others.insert(request.stream);
  others.erase(first);
  for (const hipStream_t other : others) make_wait(first, other);
  require_success(crosswave_submit_waiting(first, [requests] { return start(requests); }));
  for (const hipStream_t other : others) make_wait(other, first);
}

void start_group() { open_group().depth++; }

void end_group() {
  Group& open = open_group();
  if (!open.depth) refuse(ncclInvalidUsage, "no group is open");
  if (--open.depth) return;
  finish_setups(open);
  const Group group = std::exchange(open, {});
  if (group.error) end_with(group.error);
  std::map<int, std::vector<Request>> by_device;
  for (const Request& each : group.requests) by_device[each.member->device].push_back(each);
  for (const auto& [device, requests] : by_device) queue_for_device(device, requests);
}

}  // namespace

void add_setup(std::shared_ptr<Job> job, std::function<void()> then) {
  open_group().sequels[job.get()] = std::move(then);
  open_group().setups.push_back(std::move(job));
}

void add_request(const Request& request) { open_group().requests.push_back(request); }

bool is_in_group() { return open_group().depth; }

void in_group(const std::function<void()>& calls) {
  Group& group = open_group();
  int error = ncclSuccess;
  start_group();
  try {
    calls();
  } catch (...) {
    group.error = error = status_of_exception();
  }
  end_group();
  if (error) end_with(error);
}

PROVIDE(ncclGroupStart, start_group);
PROVIDE(ncclGroupEnd, end_group);

}  // namespace adapter
