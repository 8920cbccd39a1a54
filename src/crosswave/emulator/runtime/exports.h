// The exports that need no code of their own. runtime_library.py applies these to AMD's list.
#pragma once

#include <utility>

namespace crosswave {

[[noreturn]] void unsupported(const char* call);

// True inside a call in which the null stream means the calling thread's own.
inline thread_local bool default_stream_is_per_thread = false;

// More than any HIP call passes on the stack. With six registers, that forwards any arguments.
struct StackedArguments {
  long words[16];
};

}  // namespace crosswave

#define ANY_PARAMETERS long a, long b, long c, long d, long e, long f, crosswave::StackedArguments s

// Weak, so that only the calls which no source defines are left to this.
#define UNLESS_DEFINED(name) \
  extern "C" [[gnu::weak]] int name(ANY_PARAMETERS) { crosswave::unsupported(#name); }

#define PER_THREAD_FORM(name)                                                        \
  extern "C" int name##_spt(ANY_PARAMETERS) {                                        \
    const bool outer = std::exchange(crosswave::default_stream_is_per_thread, true); \
    const int result = name(a, b, c, d, e, f, s);                                    \
    crosswave::default_stream_is_per_thread = outer;                                 \
    return result;                                                                   \
  }
