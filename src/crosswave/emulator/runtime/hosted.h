// The runtime as a guest of an interpreter, which is the library that Python loads.
//
// It must not end the process or write to its standard error. What it would have said is kept for
// crosswave_take_failure, and a call that would have ended a program returns an error.
#pragma once

#include <string>

#include "errors.h"

// The linker defines it in that library alone.
extern "C" [[gnu::weak, gnu::visibility("hidden")]] char is_hosted_library[];

namespace crosswave {

inline bool is_hosted() { return is_hosted_library != nullptr; }

struct Failure {
  std::string text;
};

void keep_message(const std::string& message);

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
