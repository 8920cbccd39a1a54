// The calls that move data. They check their arguments, and add a request to the open group.
#include <cstring>

#include "groups.h"
#include "reductions.h"

namespace adapter {
namespace {

void require_type(ncclDataType_t type) {
  require_enum("type of element", type, 0, ncclNumTypes - 1);
}

void choose_reduction(Request& request, const Communicator& communicator) {
  if (request.type >= ncclFloat8e4m3 && !has_fp8(communicator.member->device)) {
    lacks("reductions of 8-bit floats but on CDNA4 and RDNA4");
  }
  if (request.reduction >= 0 && request.reduction < ncclNumOps) return;
  const auto found = communicator.factors.find(request.reduction);
  require(found != communicator.factors.end(), "%d is no reduction of this communicator",
          request.reduction);
  require(found->second.type == request.type, "the reduction was made for another type");
  request.factor = found->second, request.reduction = kSumOfMultiples;
}

void submit(ncclComm_t handle, Request request) {
  in_group([&] {
    const Communicator& communicator = working_communicator(handle);
    const Member& member = *(request.member = communicator.member);
    const bool has_peer = request.kind <= Request::kBroadcast || request.kind == Request::kReduce;
    require_type(request.type);
    require(request.count < size_t(1) << 48, "the count is %zu", request.count);
    require(!has_peer || (request.peer >= 0 && request.peer < member.meeting.size),
            "there is no rank %d among %d", request.peer, member.meeting.size);
    if (request.kind >= Request::kReduce) choose_reduction(request, communicator);
    const OnDevice chosen(member.device);
    if (hipGetStreamDeviceId(request.stream) != member.device) {
      refuse(ncclUnhandledCudaError, "the stream is not of device %d, as the communicator is",
             member.device);
    }
    if (request.count) add_request(request);
  });
}

#define WHERE ncclComm_t handle, hipStream_t stream
#define WHAT const void *from, void *to, size_t count, ncclDataType_t type

void send(const void* from, size_t count, ncclDataType_t type, int peer, WHERE) {
  submit(handle, {Request::kSend, from, nullptr, count, type, stream, peer});
}

void receive(void* to, size_t count, ncclDataType_t type, int peer, WHERE) {
  submit(handle, {Request::kReceive, nullptr, to, count, type, stream, peer});
}

void broadcast(WHAT, int root, WHERE) {
  submit(handle, {Request::kBroadcast, from, to, count, type, stream, root});
}

void broadcast_in_place(void* data, size_t count, ncclDataType_t type, int root, WHERE) {
  broadcast(data, data, count, type, root, handle, stream);
}

void all_gather(WHAT, WHERE) {
  submit(handle, {Request::kAllGather, from, to, count, type, stream});
}

void reduce_to_root(WHAT, ncclRedOp_t how, int root, WHERE) {
  submit(handle, {Request::kReduce, from, to, count, type, stream, root, how});
}

template <Request::Kind kind>
void reduce_for_all(WHAT, ncclRedOp_t how, WHERE) {
  submit(handle, {kind, from, to, count, type, stream, -1, how});
}

// RCCL's own collectives are groups of sends and receives.
void with_each_rank(ncclComm_t handle, const std::function<void(int own, int peer)>& calls) {
  in_group([&] {
    const Meeting& meeting = working_communicator(handle).member->meeting;
    for (int peer = 0; peer < meeting.size; peer++) calls(meeting.rank, peer);
  });
}

char* at(const void* start, size_t index, ncclDataType_t type) {
  return (char*)start + index * element_bytes(type);
}

void gather(WHAT, int root, WHERE) {
  with_each_rank(handle, [&](int own, int peer) {
    if (peer == own) send(from, count, type, root, handle, stream);
    if (own == root) receive(at(to, peer * count, type), count, type, peer, handle, stream);
  });
}

void scatter(WHAT, int root, WHERE) {
  with_each_rank(handle, [&](int own, int peer) {
    if (own == root) send(at(from, peer * count, type), count, type, peer, handle, stream);
    if (peer == own) receive(to, count, type, root, handle, stream);
  });
}

void all_to_all(WHAT, WHERE) {
  with_each_rank(handle, [&](int, int peer) {
    send(at(from, peer * count, type), count, type, peer, handle, stream);
    receive(at(to, peer * count, type), count, type, peer, handle, stream);
  });
}

void all_to_all_unevenly(const void* from, const size_t* sent, const size_t* sent_at, void* to,
                         const size_t* received, const size_t* received_at, ncclDataType_t type,
                         WHERE) {
  with_each_rank(handle, [&](int, int peer) {
    require(sent && sent_at && received && received_at, "a list of counts or offsets is null");
    send(at(from, sent_at[peer], type), sent[peer], type, peer, handle, stream);
    receive(at(to, received_at[peer], type), received[peer], type, peer, handle, stream);
  });
}

void create_reduction(ncclRedOp_t* made, void* scalar, ncclDataType_t type,
                      ncclScalarResidence_t residence, ncclComm_t handle) {
  static std::atomic<int> last = ncclNumOps;
  Communicator& communicator = find<Communicator>(handle);
  require_type(type);
  require_enum("place for a scalar", residence, ncclScalarDevice, ncclScalarHostImmediate);
  require(scalar, "the scalar is null");
  Factor factor = {type, 0, residence == ncclScalarDevice ? scalar : nullptr};
  if (!factor.address) std::memcpy(&factor.value, scalar, element_bytes(type));
  answer(made, ncclRedOp_t(++last));
  communicator.factors[*made] = factor;
}

void destroy_reduction(ncclRedOp_t reduction, ncclComm_t handle) {
  require(find<Communicator>(handle).factors.erase(reduction),
          "%d is no reduction that was made for this communicator", reduction);
}

}  // namespace

PROVIDE(ncclSend, send);
PROVIDE(ncclRecv, receive);
PROVIDE(ncclBroadcast, broadcast);
PROVIDE(ncclBcast, broadcast_in_place);
PROVIDE(ncclAllGather, all_gather);
PROVIDE(ncclReduce, reduce_to_root);
PROVIDE(ncclAllReduce, reduce_for_all<Request::kAllReduce>);
PROVIDE(ncclReduceScatter, reduce_for_all<Request::kReduceScatter>);
PROVIDE(ncclGather, gather);
PROVIDE(ncclScatter, scatter);
PROVIDE(ncclAllToAll, all_to_all);
PROVIDE(ncclAllToAllv, all_to_all_unevenly);
PROVIDE(ncclRedOpCreatePreMulSum, create_reduction);
PROVIDE(ncclRedOpDestroy, destroy_reduction);

}  // namespace adapter
