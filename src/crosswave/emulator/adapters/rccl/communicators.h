// What stands behind an ncclComm_t.
#pragma once

#include <map>

#include "job.h"

namespace adapter {

// Of a sum of multiples. One on the device is read when the stream gets there.
struct Factor {
  ncclDataType_t type;
  uint64_t value;
  const void* address;
};

struct Communicator {
  std::shared_ptr<Member> member;
  std::shared_ptr<Job> greeting;
  bool is_blocking;
  std::map<int, Factor> factors = {};  // By the number of the reduction.
};

// Once all its ranks have joined. It refuses one that has failed.
Communicator& working_communicator(ncclComm_t handle);

// For a failure in a stream, which no call returns: a program that never asks still fails.
void expect_notice(const Job& job);

}  // namespace adapter
