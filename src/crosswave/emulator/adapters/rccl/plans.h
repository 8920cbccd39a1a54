// Each collective, send and receive as steps of messages.
#pragma once

#include "communicators.h"

namespace adapter {

struct Request {
  enum Kind { kSend, kReceive, kBroadcast, kAllGather, kReduce, kAllReduce, kReduceScatter };

  Kind kind;
  const void* from;
  void* to;
  size_t count;
  ncclDataType_t type;
  hipStream_t stream;
  int peer = -1, reduction = -1;  // The peer of a collective is its root.
  Factor factor = {};
  std::shared_ptr<Member> member = nullptr;
  const char* routine = routine_name();
};

// For the stream's work, as it checks the memory. The requests are those of one member.
std::vector<Sequence> plan(const std::vector<Request>& requests);

// Chooses a device for as long as it lives.
struct OnDevice {
  explicit OnDevice(int device) {
    require_success(hipGetDevice(&outer));
    require_success(hipSetDevice(device));
  }
  ~OnDevice() { (void)hipSetDevice(outer); }
  int outer;
};

}  // namespace adapter
