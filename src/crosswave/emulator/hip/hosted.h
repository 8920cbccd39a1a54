// In an interpreter, a call that would have ended a program returns an error. See messages.h.
#pragma once

#include "errors.h"

namespace crosswave {

// Goes around each call of the interpreter's that can reach `die`.
template <class Call>
hipError_t guarded(Call call) {
  try {
    return call();
  } catch (const Failure& failure) {
    keep_message(failure.text);
    return fail(hipErrorUnknown);
  }
}

}  // namespace crosswave
