// What the emulator says to the user, and failures that end the program.
//
// As the guest of an interpreter, it must not end the process or write to its standard error. What
// it would have said is then kept for the interpreter to take.
#pragma once

#include <string>

// The linker defines it only in the libraries that Python loads.
extern "C" [[gnu::weak, gnu::visibility("hidden")]] char is_hosted_library[];

namespace crosswave {

inline bool is_hosted() { return is_hosted_library != nullptr; }

struct Failure {
  std::string text;
};

void tell(const std::string& message);
void tell_once(const std::string& message);
// In an interpreter it throws a Failure instead, so a wave must leave it to its scheduler.
[[noreturn]] void die(const std::string& message, const std::string& hint = "");

void keep_message(const std::string& message);
std::string take_messages();

}  // namespace crosswave
