// The work that a stream can be given, as values: a graph's nodes hold the same ones.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "errors.h"

namespace crosswave {

struct Kernel;
struct Event;
struct Graph;
struct GraphMemory;

struct Launch {
  std::shared_ptr<Kernel> kernel;
  const void* host_function;
  dim3 grid, block;
  size_t shared_bytes;
  std::vector<char> arguments;
  bool is_cooperative = false;
};

using Copy = hipMemcpy3DParms;
using Fill = hipMemsetParams;
using HostCall = hipHostNodeParams;

struct RecordEvent {
  std::shared_ptr<Event> event;
};

struct WaitForEvent {
  std::shared_ptr<Event> event;
};

struct RunGraph {
  std::shared_ptr<Graph> graph;
};

// A graph's memory keeps its address from one launch to the next. These mark when it is in use.
struct UseMemory {
  std::shared_ptr<GraphMemory> memory;
};

struct FreeMemory {
  void* pointer;
};

// A routine of a maths library. On a GPU it would be some kernels.
struct LibraryCall {
  std::function<void()> work;
  // In its place, for work that may wait: this gives the work, each time that it is queued.
  std::function<std::function<void()>()> start = nullptr;
};

struct Nothing {};

using Operation = std::variant<Launch, Copy, Fill, HostCall, RunGraph, Nothing, WaitForEvent,
                               RecordEvent, UseMemory, FreeMemory, LibraryCall>;

// Queues the operation, or adds it to the graph that the stream is capturing.
hipError_t submit(hipStream_t stream, const Operation& operation);
// For the calls that AMD's runtime leaves out of a capture, and runs at once.
hipError_t submit_uncaptured(hipStream_t stream, const Operation& operation, const char* call);

}  // namespace crosswave
