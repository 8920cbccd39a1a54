// Stream capture: while it lasts, a stream's operations become the nodes of a graph.
#pragma once

#include "event.h"
#include "operation.h"
#include "stream.h"

namespace crosswave {

// No stream captures until hipStreamBeginCapture is defined.
inline bool is_capturing(hipStream_t) { return false; }
inline bool is_captured(Stream&, const Operation&) { return false; }
inline hipError_t capture(Stream&, const Operation&) { unsupported("stream capture"); }

// Each fails for a use that a capture forbids.
inline hipError_t check_legacy_use(Stream&) { return hipSuccess; }
inline hipError_t check_not_capturing(Stream&) { return hipSuccess; }
inline hipError_t check_not_captured(Event&) { return hipSuccess; }

}  // namespace crosswave
