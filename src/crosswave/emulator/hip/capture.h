// Stream capture: while it lasts, a stream's operations become the nodes of a graph.
#pragma once

#include "event.h"
#include "operation.h"
#include "stream.h"

namespace crosswave {

bool is_capturing(hipStream_t stream);
// True also for a wait that makes the stream join a capture.
bool is_captured(Stream& stream, const Operation& operation);
hipError_t capture(Stream& stream, const Operation& operation);
// For an event that is recorded again outside any capture.
void forget_captured(Event& event);

// Each fails for a use that a capture forbids, and then spoils that capture.
hipError_t check_legacy_use(Stream& stream);
hipError_t check_not_capturing(Stream& stream);
hipError_t check_not_captured(Event& event);
// For calls such as hipMalloc, which a graph would not repeat. The capture's mode decides.
hipError_t check_unsafe_call();
// AMD's runtime refuses some calls while any stream captures, and spoils every capture.
hipError_t check_no_capture(hipError_t error, const char* call);

}  // namespace crosswave
