// A stack that code can be left on and returned to.
#pragma once

#include <cstddef>

extern "C" [[gnu::visibility("hidden")]] void switch_stacks(void** saved, void* resumed);

namespace crosswave {

// Address space that costs memory only where it is used.
class Mapping {
 public:
  Mapping() = default;
  // The part from `start` to `start + usable` can be written. The rest has `protection`.
  Mapping(size_t size, int protection, size_t start, size_t usable);
  Mapping& operator=(Mapping&& other);
  ~Mapping();

  char* begin() const { return begin_; }
  size_t size() const { return usable_; }

 private:
  void* whole_ = nullptr;
  char* begin_ = nullptr;
  size_t whole_size_ = 0, usable_ = 0;
};

class Fiber {
 public:
  void reserve(size_t stack_bytes);
  // Forgets what ran here. The next switch to it calls `body`, which must never return.
  void restart(void (*body)(void*), void* argument);
  void switch_to(Fiber& other) { switch_stacks(&top_, other.top_); }

  void** saved_stack_pointer() { return &top_; }
  const Mapping& stack() const { return stack_; }

 private:
  void* top_ = nullptr;
  size_t stagger_ = 0;
  Mapping stack_;
};

}  // namespace crosswave
