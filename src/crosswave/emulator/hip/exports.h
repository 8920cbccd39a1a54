// The entry of each call that AMD's runtime exports. runtime_library.py applies these to its list,
// and gives the sources' definitions the prefix "emulated_".
#pragma once

#include <utility>

namespace crosswave {

[[noreturn]] void unsupported(const char* call);
// HIP 6's last error is that of the last call alone.
void begin_call();

// True inside a call in which the null stream means the calling thread's own.
inline thread_local bool default_stream_is_per_thread = false;

// More than any HIP call passes on the stack. With six registers, that forwards any arguments.
struct StackedArguments {
  long words[16];
};

}  // namespace crosswave

#define REGISTERS long a, long b, long c, long d, long e, long f
#define ANY_PARAMETERS REGISTERS, crosswave::StackedArguments s

// Weak, so that only the calls which no source defines are left to this.
#define UNLESS_DEFINED(symbol, name) \
  extern "C" [[gnu::weak]] long symbol(REGISTERS) { crosswave::unsupported(#name); }

// A jump leaves the arguments on the stack where they are.
#define ENTRY(name)                                               \
  UNLESS_DEFINED(emulated_##name, name)                           \
  extern "C" long name(REGISTERS) {                               \
    crosswave::begin_call();                                      \
    [[clang::musttail]] return emulated_##name(a, b, c, d, e, f); \
  }

#define PER_THREAD_FORM(name)                                                        \
  extern "C" long name##_spt(ANY_PARAMETERS) {                                       \
    const bool outer = std::exchange(crosswave::default_stream_is_per_thread, true); \
    volatile auto call = (long (*)(ANY_PARAMETERS))(void*)name;                      \
    const long result = call(a, b, c, d, e, f, s);                                   \
    crosswave::default_stream_is_per_thread = outer;                                 \
    return result;                                                                   \
  }
