// A CUDA kernel node runs on the device that it was captured or added on. AMD's runtime runs every
// node on the device of the stream that the graph is launched into. So each node is marked with its
// device, and a graph is launched in a stream of that one. graph_pieces.h cuts one that has
// several.
#pragma once

#include "captures.h"
#include "modules.h"

namespace cw_mends {

// A clone keeps this attribute, so the bits above its lowest hold the device, plus one.
constexpr hipKernelNodeAttrID kCooperative = hipKernelNodeAttributeCooperative;
constexpr int kMostGraphDevices = 64;

struct Home {
  hipGraphExec_t exec;
  int device;
  Home* next;
};

struct GraphDevices {
  std::atomic<bool> has_marked;  // Until then, no graph need be searched.
  pthread_mutex_t mutex;
  Home* homes;
  hipStream_t streams[kMostGraphDevices];
};
CW_PROCESS_STATE(GraphDevices, cw_graph_devices)

static inline int mark_of(hipGraphNode_t node) {
  hipKernelNodeAttrValue value;
  const bool is_kernel = type_of(node) == hipGraphNodeTypeKernel;
  return is_kernel && !hipGraphKernelNodeGetAttribute(node, kCooperative, &value)
             ? value.cooperative
             : 0;
}

static inline hipError_t set_mark(hipGraphNode_t node, int mark) {
  hipKernelNodeAttrValue value = {};
  value.cooperative = mark;
  cw_graph_devices()->has_marked = true;
  return hipGraphKernelNodeSetAttribute(node, kCooperative, &value);
}

static inline hipError_t mended_hipGraphKernelNodeSetAttribute(
    hipGraphNode_t hNode, hipKernelNodeAttrID attr, const hipKernelNodeAttrValue* value) {
  if (attr != kCooperative || !value) return hipGraphKernelNodeSetAttribute(hNode, attr, value);
  return set_mark(hNode, (mark_of(hNode) & ~1) | (value->cooperative != 0));
}

static inline hipError_t mended_hipGraphKernelNodeGetAttribute(hipGraphNode_t hNode,
                                                               hipKernelNodeAttrID attr,
                                                               hipKernelNodeAttrValue* value) {
  const hipError_t status = hipGraphKernelNodeGetAttribute(hNode, attr, value);
  if (!status && attr == kCooperative) value->cooperative &= 1;
  return status;
}

// The null stream stands for the current device.
static inline hipError_t mark_device(hipGraphNode_t node, hipStream_t stream) {
  int count = 0;
  if (hipGetDeviceCount(&count) || count < 2) return hipSuccess;
  return set_mark(node, (mark_of(node) & 1) | (hipGetStreamDeviceId(stream) + 1) << 1);
}

// Takes what a launch has returned.
static inline hipError_t mark_if_captured(hipError_t launched, hipStream_t stream) {
  if (launched || capture_status(stream) != hipStreamCaptureStatusActive) return launched;
  hipStreamCaptureStatus capture;
  const hipGraphNode_t* last;
  size_t count = 0;
  if (hipError_t error = hipStreamGetCaptureInfo_v2(stream, &capture, 0, 0, &last, &count))
    return error;
  return count == 1 ? mark_device(*last, stream) : hipSuccess;
}

// The nodes that a call such as hipGraphGetNodes lists.
struct Nodes {
  template <class Owner>
  Nodes(hipError_t (*list)(Owner, hipGraphNode_t*, size_t*), Owner owner) {
    if (list(owner, nullptr, &count)) count = 0;
    at = static_cast<hipGraphNode_t*>(calloc(count + 1, sizeof *at));
    if (!at || (count && list(owner, at, &count))) abort();
  }
  Nodes(const Nodes&) = delete;
  ~Nodes() { free(at); }
  hipGraphNode_t* begin() const { return at; }
  hipGraphNode_t* end() const { return at + count; }

  size_t index_of(hipGraphNode_t node) const {
    size_t index = 0;
    while (at[index] != node) index++;
    return index;
  }

  hipGraphNode_t* at;
  size_t count = 0;
};

static inline uint64_t devices_in(hipGraph_t graph);

// A bit for each.
static inline uint64_t devices_of(hipGraphNode_t node) {
  hipGraph_t child;
  if (const int device = mark_of(node) / 2 - 1; device >= 0) return uint64_t(1) << device;
  const bool is_graph = type_of(node) == hipGraphNodeTypeGraph;
  return is_graph && !hipGraphChildGraphNodeGetGraph(node, &child) ? devices_in(child) : 0;
}

static inline uint64_t devices_in(hipGraph_t graph) {
  uint64_t devices = 0;
  if (!graph || !cw_graph_devices()->has_marked) return 0;
  for (hipGraphNode_t node : Nodes(hipGraphGetNodes, graph)) devices |= devices_of(node);
  return devices;
}

static inline bool are_several(uint64_t devices) { return devices & (devices - 1); }

// Negative if it has none. It may also be forgotten.
static inline int home_of(hipGraphExec_t exec, bool forgets = false) {
  if (!cw_graph_devices()->has_marked) return -1;
  const Lock lock(cw_graph_devices()->mutex);
  Home** link =
      link_where(&cw_graph_devices()->homes, [&](const Home& each) { return each.exec == exec; });
  Home* const found = *link;
  const int device = found ? found->device : -1;
  if (found && forgets) *link = found->next, free(found);
  return device;
}

// AMD's runtime makes the streams for a graph's branches on the current device.
template <class Instantiate>
static hipError_t instantiate_at_home(hipGraphExec_t* exec, hipGraph_t graph, Instantiate call) {
  const uint64_t devices = devices_in(graph);
  if (!devices || are_several(devices)) return call();
  const int device = __builtin_ctzll(devices);
  if (hipError_t error = on_device(device, call)) return error;
  const Lock lock(cw_graph_devices()->mutex);
  cw_graph_devices()->homes = copy_on_heap(Home{*exec, device, cw_graph_devices()->homes});
  return hipSuccess;
}

static inline hipError_t destroy_with_home(hipGraphExec_t exec) {
  home_of(exec, true);
  return hipGraphExecDestroy(exec);
}

// The null stream is the current device's, so only the event is made on another.
static inline hipError_t follow(hipStream_t later, hipStream_t earlier) {
  hipEvent_t event;
  const auto make = [&] { return hipEventCreateWithFlags(&event, hipEventDisableTiming); };
  if (hipError_t error = on_device(hipGetStreamDeviceId(earlier), make)) return error;
  hipError_t status = hipEventRecord(event, earlier);
  if (!status) status = hipStreamWaitEvent(later, event, 0);
  (void)hipEventDestroy(event);
  return status;
}

// Calls `launch` with a stream of that device, whose work takes its turn in `stream`.
template <class Launch>
static hipError_t launch_on(int device, hipStream_t stream, Launch launch) {
  const int given = hipGetStreamDeviceId(stream);
  if (device < 0 || given < 0) return launch(stream);
  if (device == given) return on_device(device, [&] { return launch(stream); });
  hipStream_t& own = cw_graph_devices()->streams[device];
  const auto make = [&] { return hipStreamCreateWithFlags(&own, hipStreamNonBlocking); };
  if (const Lock lock(cw_graph_devices()->mutex); !own || hipGetStreamDeviceId(own) != device) {
    if (hipError_t error = on_device(device, make)) return error;
  }
  if (hipError_t error = follow(own, stream)) return error;
  if (hipError_t error = on_device(device, [&] { return launch(own); })) return error;
  return follow(stream, own);
}

static inline hipError_t launch_at_home(hipGraphExec_t exec, hipStream_t stream) {
  const int device = home_of(exec);
  if (device < 0) return hipGraphLaunch(exec, stream);
  return launch_on(device, stream, [&](hipStream_t own) { return hipGraphLaunch(exec, own); });
}

}  // namespace cw_mends
