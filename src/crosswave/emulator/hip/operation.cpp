// What each kind of operation does in a stream.
#include "operation.h"

#include "access.h"
#include "capture.h"
#include "copy.h"
#include "event.h"
#include "graph.h"
#include "graph_memory.h"
#include "launch.h"
#include "observer.h"
#include "pool.h"
#include "stream.h"
#include "support.h"

namespace crosswave {
namespace {

struct Enqueue {
  hipError_t operator()(const Launch& launch) const { return enqueue_launch(stream, launch); }
  hipError_t operator()(const Copy& copy) const {
    return quick([copy] { perform(copy); });
  }
  hipError_t operator()(const Fill& fill) const {
    return quick([fill] { perform(fill); });
  }
  hipError_t operator()(const LibraryCall& call) const {
    if (!call.start) return quick(call.work);
    stream.enqueue(call.start(), Timing::kMayWait);
    return hipSuccess;
  }
  hipError_t operator()(const Nothing&) const { return hipSuccess; }
  hipError_t operator()(const UseMemory& use) const { return use_graph_memory(use.memory); }

  hipError_t operator()(const FreeMemory& free) const {
    return free_in_order(&stream, free.pointer);
  }

  hipError_t operator()(const HostCall& call) const {
    const auto work = [call] {
      if (observer) observer->calls_host();
      call.fn(call.userData);
    };
    stream.enqueue(work, Timing::kMayWait);
    return hipSuccess;
  }

  hipError_t operator()(const RecordEvent& record) const {
    forget_captured(*record.event);
    record.event->record(stream);
    return hipSuccess;
  }

  hipError_t operator()(const WaitForEvent& wait) const {
    wait.event->hold_back(stream);
    return hipSuccess;
  }

  // Branches run one after another, which is one of the orders that a graph allows.
  hipError_t operator()(const RunGraph& run) const {
    for (const Node* node : run.graph->in_order()) {
      if (!node->is_enabled) continue;
      if (hipError_t error = std::visit(*this, node->operation)) return error;
    }
    return hipSuccess;
  }

  hipError_t quick(std::function<void()> work) const {
    if (has_peers()) {
      work = [alone = std::move(work)] {
        const auto turn = take_turn();
        alone();
      };
    }
    stream.enqueue(std::move(work), Timing::kEndsAlone);
    return hipSuccess;
  }

  Stream& stream;
};

}  // namespace

hipError_t submit(hipStream_t handle, const Operation& operation) {
  const auto stream = find_stream(handle);
  if (!stream) return fail(hipErrorInvalidHandle);
  if (is_captured(*stream, operation)) return capture(*stream, operation);
  if (hipError_t error = check_legacy_use(*stream)) return error;
  if (hipError_t error = device_status()) return error;
  return std::visit(Enqueue{*stream}, operation);
}

hipError_t submit_uncaptured(hipStream_t handle, const Operation& operation, const char* call) {
  if (!is_capturing(handle)) return submit(handle, operation);
  tell_once(format("warning: AMD's runtime leaves %s out of a capture, and runs it at once", call));
  return std::visit(Enqueue{*find_stream(handle)}, operation);
}

}  // namespace crosswave
