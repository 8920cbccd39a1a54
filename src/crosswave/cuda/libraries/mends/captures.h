// Streams, and their capture.
#pragma once

#include "asserts.h"

namespace cw_mends {

// A program that has never captured makes the plain calls, and pays for no mend.
CW_PROCESS_STATE(std::atomic<bool>, cw_has_captured)

static inline hipStreamCaptureStatus capture_status(hipStream_t stream) {
  hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
  if (*cw_has_captured() && stream) (void)hipStreamIsCapturing(stream, &status);
  return status;
}

// For work that AMD's runtime would run at once. Waiting for the stream spoils its capture.
static inline hipError_t refuse_to_capture(hipStream_t stream, const char* what, const char* cure) {
  fprintf(stderr, "crosswave: %s cannot be captured; %s\n", what, cure);
  (void)hipStreamSynchronize(stream);
  return hipErrorStreamCaptureUnsupported;
}

static inline hipError_t mended_hipStreamBeginCapture(hipStream_t stream,
                                                      hipStreamCaptureMode mode) {
  *cw_has_captured() = true;
  return hipStreamBeginCapture(stream, mode);
}

static inline hipError_t mended_hipStreamBeginCaptureToGraph(hipStream_t stream, hipGraph_t graph,
                                                             const hipGraphNode_t* dependencies,
                                                             const hipGraphEdgeData* dependencyData,
                                                             size_t numDependencies,
                                                             hipStreamCaptureMode mode) {
  *cw_has_captured() = true;
  return hipStreamBeginCaptureToGraph(stream, graph, dependencies, dependencyData, numDependencies,
                                      mode);
}

// A capture that fails to end leaves AMD's streams unusable. One that is spoiled may begin another,
// and the end of that frees them all.
static inline hipError_t end_capture(hipStream_t stream, hipGraph_t* pGraph) {
  hipGraph_t graph = nullptr;
  const hipError_t status = hipStreamEndCapture(stream, &graph);
  if (pGraph) *pGraph = graph;
  if (status != hipErrorStreamCaptureInvalidated && status != hipErrorStreamCaptureUnjoined) {
    return status;
  }
  if (capture_status(stream) == hipStreamCaptureStatusActive) (void)hipStreamSynchronize(stream);
  if (capture_status(stream) == hipStreamCaptureStatusInvalidated &&
      !hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed) &&
      !hipStreamEndCapture(stream, &graph)) {
    (void)hipGraphDestroy(graph);
  }
  return status;
}

static inline hipError_t mended_hipStreamGetFlags(hipStream_t stream, unsigned* flags) {
  if (stream || !flags) return hipStreamGetFlags(stream, flags);
  *flags = hipStreamDefault;
  return hipSuccess;
}

#define CW_UNCAPTURED(name, parameters, ...)                                                \
  static inline hipError_t mended_##name parameters {                                       \
    if (!capture_status(stream)) return name(stream, __VA_ARGS__);                          \
    return refuse_to_capture(stream, "a stream's access to a word", "do that in a kernel"); \
  }
#define CW_WORD_CALLS(bits, Word)                                                            \
  CW_UNCAPTURED(hipStreamWaitValue##bits,                                                    \
                (hipStream_t stream, void* ptr, Word value, unsigned flags, Word mask), ptr, \
                value, flags, mask)                                                          \
  CW_UNCAPTURED(hipStreamWriteValue##bits,                                                   \
                (hipStream_t stream, void* ptr, Word value, unsigned flags), ptr, value, flags)
CW_WORD_CALLS(32, uint32_t)
CW_WORD_CALLS(64, uint64_t)
#undef CW_WORD_CALLS
#undef CW_UNCAPTURED

}  // namespace cw_mends
