#include "capture.h"

#include <algorithm>
#include <atomic>
#include <set>
#include <thread>

#include "graph.h"
#include "support.h"

namespace crosswave {
namespace {

// The nodes that the next one would depend on.
using Frontier = std::vector<Node*>;

struct Capture {
  std::shared_ptr<Graph> graph;
  bool made_graph;
  Stream* origin;
  hipStreamCaptureMode mode;
  unsigned long long id;
  std::thread::id thread = std::this_thread::get_id();
  bool is_spoiled = false;
  bool has_failed_to_end = false;  // AMD's runtime then leaves the streams as they were.
  std::map<std::shared_ptr<Stream>, Frontier> streams = {};
  std::map<std::shared_ptr<Event>, Frontier> events = {};
};

std::atomic<int> capture_count = 0;  // Spares other work the lock.
thread_local hipStreamCaptureMode thread_capture_mode = hipStreamCaptureModeGlobal;

std::vector<std::shared_ptr<Capture>>& captures() {
  return lasting<std::vector<std::shared_ptr<Capture>>>();
}

std::shared_ptr<Capture> capture_where(auto holds) {
  const auto found =
      std::ranges::find_if(captures(), [&](auto& capture) { return holds(*capture); });
  return found == captures().end() ? nullptr : *found;
}

std::shared_ptr<Capture> capture_of(Stream& stream) {
  return capture_where([&](Capture& c) { return c.streams.contains(stream.shared_from_this()); });
}

std::shared_ptr<Capture> capture_of(const Event& event) {
  return capture_where([&](Capture& c) {
    return std::ranges::any_of(c.events, [&](auto& entry) { return entry.first.get() == &event; });
  });
}

// Work in the legacy stream would have to wait for a blocking stream, even one that captures.
std::shared_ptr<Capture> capture_tied_to(const Stream& legacy) {
  const auto is_tied = [&](auto& entry) {
    return legacy.is_legacy && entry.first->is_blocking() && entry.first->device == legacy.device;
  };
  return capture_where(
      [&](Capture& c) { return !c.has_failed_to_end && std::ranges::any_of(c.streams, is_tied); });
}

hipError_t spoil(const std::shared_ptr<Capture>& capture, hipError_t error) {
  if (!capture) return hipSuccess;
  capture->is_spoiled = true;
  return fail(error);
}

void extend(Frontier& frontier, const Frontier& more) {
  for (Node* node : more) {
    if (!std::ranges::count(frontier, node)) frontier.push_back(node);
  }
}

hipError_t capture_wait(Stream& stream, const std::shared_ptr<Event>& event) {
  const auto own = capture_of(stream), other = capture_of(*event);
  if (!other) return event->is_reached() ? hipSuccess : spoil(own, hipErrorStreamCaptureIsolation);
  if (own && own != other) return spoil(own, spoil(other, hipErrorStreamCaptureMerge));
  if (stream.is_legacy) return spoil(other, hipErrorStreamCaptureImplicit);
  extend(other->streams[stream.shared_from_this()], other->events[event]);
  return hipSuccess;
}

bool is_joined(Capture& capture) {
  Frontier waiting = capture.streams[capture.origin->shared_from_this()];
  std::set<Node*> reached;
  while (!waiting.empty()) {
    Node* node = waiting.back();
    waiting.pop_back();
    if (!reached.insert(node).second) continue;
    waiting.insert(waiting.end(), node->dependencies.begin(), node->dependencies.end());
  }
  return std::ranges::all_of(capture.streams, [&](auto& entry) {
    return std::ranges::all_of(entry.second, [&](Node* node) { return reached.contains(node); });
  });
}

void drop(const std::shared_ptr<Capture>& capture) {
  std::erase(captures(), capture);
  capture_count--;
}

hipError_t begin_capture(hipStream_t handle, std::shared_ptr<Graph> graph, Frontier frontier,
                         hipStreamCaptureMode mode) {
  static unsigned long long last_id = 0;
  const auto stream = find_stream(handle);
  if (!stream) return fail(hipErrorInvalidHandle);
  if (unsigned(mode) > hipStreamCaptureModeRelaxed) return fail(hipErrorInvalidValue);
  if (stream->is_legacy) return fail(hipErrorStreamCaptureUnsupported);
  if (const auto old = capture_of(*stream); old && old->has_failed_to_end && old->is_spoiled) {
    drop(old);
  }
  if (capture_of(*stream) || (graph && graph->is_capturing)) return fail(hipErrorIllegalState);
  const bool makes_graph = !graph;
  if (makes_graph) handles<Graph>().add(graph = std::make_shared<Graph>());
  graph->is_capturing = true;
  captures().push_back(
      std::make_shared<Capture>(graph, makes_graph, stream.get(), mode, ++last_id));
  captures().back()->streams[stream] = std::move(frontier);
  capture_count++;
  return hipSuccess;
}

}  // namespace

bool is_capturing(hipStream_t handle) {
  const auto stream = capture_count ? find_stream(handle) : nullptr;
  return stream && is_captured(*stream, Nothing{});
}

bool is_captured(Stream& stream, const Operation& operation) {
  if (!capture_count) return false;
  const auto lock = lock_graphs();
  const auto* wait = std::get_if<WaitForEvent>(&operation);
  return capture_of(stream) || (wait && capture_of(*wait->event));
}

hipError_t capture(Stream& stream, const Operation& operation) {
  const auto lock = lock_graphs();
  const auto own = capture_of(stream);
  if (own && own->is_spoiled) return fail(hipErrorStreamCaptureInvalidated);
  if (const auto* wait = std::get_if<WaitForEvent>(&operation)) {
    return capture_wait(stream, wait->event);
  }
  if (!own) return fail(hipErrorIllegalState);
  Frontier& frontier = own->streams[stream.shared_from_this()];
  if (const auto* record = std::get_if<RecordEvent>(&operation)) {
    forget_captured(*record->event);
    own->events[record->event] = frontier;
    return hipSuccess;
  }
  frontier = {own->graph->add(operation, frontier)};
  return hipSuccess;
}

void forget_captured(Event& event) {
  if (!capture_count) return;
  const auto lock = lock_graphs();
  for (const auto& capture : captures()) {
    std::erase_if(capture->events, [&](auto& entry) { return entry.first.get() == &event; });
  }
}

hipError_t check_legacy_use(Stream& stream) {
  if (!capture_count) return hipSuccess;
  const auto lock = lock_graphs();
  return spoil(capture_tied_to(stream), hipErrorStreamCaptureImplicit);
}

hipError_t check_not_capturing(Stream& stream) {
  if (!capture_count) return hipSuccess;
  const auto lock = lock_graphs();
  if (hipError_t error = check_legacy_use(stream)) return error;
  return spoil(capture_of(stream), hipErrorStreamCaptureUnsupported);
}

hipError_t check_not_captured(Event& event) {
  if (!capture_count) return hipSuccess;
  const auto lock = lock_graphs();
  return spoil(capture_of(event), hipErrorCapturedEvent);
}

hipError_t check_unsafe_call() {
  if (!capture_count || thread_capture_mode == hipStreamCaptureModeRelaxed) return hipSuccess;
  const auto lock = lock_graphs();
  const auto forbids = [](Capture& c) {
    if (c.has_failed_to_end) return false;
    if (c.thread == std::this_thread::get_id()) return c.mode != hipStreamCaptureModeRelaxed;
    return c.mode == hipStreamCaptureModeGlobal &&
           thread_capture_mode == hipStreamCaptureModeGlobal;
  };
  return spoil(capture_where(forbids), hipErrorStreamCaptureUnsupported);
}

hipError_t check_no_capture(hipError_t error, const char* call) {
  if (!capture_count) return hipSuccess;
  const auto lock = lock_graphs();
  bool has_spoiled = false;
  for (const auto& capture : captures()) {
    if (!capture->has_failed_to_end) has_spoiled = capture->is_spoiled = true;
  }
  return has_spoiled ? refuse(error, format("%s is refused while any stream is capturing", call))
                     : hipSuccess;
}

}  // namespace crosswave

using namespace crosswave;

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
  const auto lock = lock_graphs();
  return begin_capture(stream, nullptr, {}, mode);
}

hipError_t hipStreamBeginCaptureToGraph(hipStream_t stream, hipGraph_t handle,
                                        const hipGraphNode_t* after, const hipGraphEdgeData* edges,
                                        size_t count, hipStreamCaptureMode mode) {
  const auto lock = lock_graphs();
  const auto graph = handles<Graph>().find(handle);
  Frontier frontier;
  if (edges) return refuse(hipErrorNotSupported, "HIP takes no edge data; pass a null pointer");
  if (!graph || !find_nodes(&frontier, *graph, after, count)) return fail(hipErrorInvalidValue);
  return begin_capture(stream, graph, frontier, mode);
}

hipError_t hipStreamEndCapture(hipStream_t handle, hipGraph_t* graph) {
  const auto lock = lock_graphs();
  const auto stream = find_stream(handle);
  const auto capture = stream ? capture_of(*stream) : nullptr;
  if (!capture || capture->has_failed_to_end) {
    return fail(stream ? hipErrorIllegalState : hipErrorInvalidHandle);
  }
  if (!graph) return fail(hipErrorInvalidValue);
  *graph = nullptr;
  if (capture->origin != stream.get()) return spoil(capture, hipErrorStreamCaptureUnmatched);
  if (capture->mode != hipStreamCaptureModeRelaxed &&
      capture->thread != std::this_thread::get_id()) {
    return spoil(capture, hipErrorStreamCaptureWrongThread);
  }
  capture->graph->is_capturing = false;
  if (capture->is_spoiled || !is_joined(*capture)) {
    capture->has_failed_to_end = true;
    if (capture->made_graph) handles<Graph>().remove(capture->graph.get());
    return fail(capture->is_spoiled ? hipErrorStreamCaptureInvalidated
                                    : hipErrorStreamCaptureUnjoined);
  }
  drop(capture);
  return answer(graph, handle_of(capture->graph.get()));
}

hipError_t hipStreamGetCaptureInfo_v2(hipStream_t handle, hipStreamCaptureStatus* status,
                                      unsigned long long* id, hipGraph_t* graph,
                                      const hipGraphNode_t** after, size_t* count) {
  const auto lock = lock_graphs();
  const auto stream = find_stream(handle);
  if (!stream) return fail(hipErrorInvalidHandle);
  if (capture_tied_to(*stream)) return fail(hipErrorStreamCaptureImplicit);
  const auto capture = capture_of(*stream);
  if (!capture) return answer(status, hipStreamCaptureStatusNone);
  if (capture->is_spoiled) return answer(status, hipStreamCaptureStatusInvalidated);
  const Frontier& frontier = capture->streams[stream];
  if (id) *id = capture->id;
  if (graph) *graph = handle_of(capture->graph.get());
  if (after) *after = reinterpret_cast<const hipGraphNode_t*>(frontier.data());
  if (count) *count = frontier.size();
  return answer(status, hipStreamCaptureStatusActive);
}

hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus* status,
                                   unsigned long long* id) {
  return hipStreamGetCaptureInfo_v2(stream, status, id, nullptr, nullptr, nullptr);
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* status) {
  return hipStreamGetCaptureInfo(stream, status, nullptr);
}

hipError_t hipStreamUpdateCaptureDependencies(hipStream_t handle, hipGraphNode_t* after,
                                              size_t count, unsigned flags) {
  const auto lock = lock_graphs();
  const auto stream = find_stream(handle);
  const auto capture = stream ? capture_of(*stream) : nullptr;
  if (!capture) return fail(stream ? hipErrorIllegalState : hipErrorInvalidHandle);
  Frontier nodes;
  if (flags > hipStreamSetCaptureDependencies ||
      !find_nodes(&nodes, *capture->graph, after, count)) {
    return fail(hipErrorInvalidValue);
  }
  if (flags == hipStreamSetCaptureDependencies) capture->streams[stream].clear();
  extend(capture->streams[stream], nodes);
  return hipSuccess;
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
  if (!mode || unsigned(*mode) > hipStreamCaptureModeRelaxed) return fail(hipErrorInvalidValue);
  std::swap(*mode, thread_capture_mode);
  return hipSuccess;
}
