#include "fiber.h"

#include <sys/mman.h>

#include <utility>

#include "messages.h"
#include "support.h"

// swapcontext would make a system call at every barrier. A return would always be mispredicted, as
// the next wave is at the barrier before this one; a jump is not.
asm(R"(
  .pushsection .text
  .globl switch_stacks
  .hidden switch_stacks
  .type switch_stacks, @function
  .p2align 4
switch_stacks:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  pop %rax
  jmp *%rax

  .type enter_fiber, @function
enter_fiber:
  .cfi_startproc
  .cfi_undefined rip
  mov %r14, %rdi
  call *%r15
  ud2
  .cfi_endproc
  .popsection
)");
extern "C" [[gnu::visibility("hidden")]] void enter_fiber();

namespace crosswave {

Mapping::Mapping(size_t size, int protection, size_t start, size_t usable)
    : whole_(mmap(nullptr, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)),
      begin_(static_cast<char*>(whole_) + start),
      whole_size_(size),
      usable_(usable) {
  if (whole_ == MAP_FAILED || mprotect(begin_, usable, PROT_READ | PROT_WRITE) != 0) {
    die("the host has no address space left for a kernel's waves",
        "lift the limits ulimit -v and vm.max_map_count");
  }
  madvise(begin_, usable, MADV_NOHUGEPAGE);
}

Mapping& Mapping::operator=(Mapping&& other) {
  std::swap(whole_, other.whole_);
  std::swap(begin_, other.begin_);
  std::swap(whole_size_, other.whole_size_);
  std::swap(usable_, other.usable_);
  return *this;
}

Mapping::~Mapping() {
  if (whole_) munmap(whole_, whole_size_);
}

void Fiber::reserve(size_t stack_bytes) {
  constexpr size_t kGuard = 64 << 10, kStaggerStep = 11 * 64;
  stack_bytes = align_up(stack_bytes, kPage) + kPage;
  if (stack_.size() >= stack_bytes) return;
  stack_ = Mapping(stack_bytes + 2 * kGuard, PROT_NONE, kGuard, stack_bytes);
  // Stacks that all ended on a page would compete for the same few sets of the cache.
  thread_local size_t made = 0;
  stagger_ = made++ * kStaggerStep % kPage;
}

void Fiber::restart(void (*body)(void*), void* argument) {
  // As switch_stacks pops it: r15, r14, four more registers, and where to return.
  void** frame = reinterpret_cast<void**>(stack_.begin() + stack_.size() - stagger_) - 7;
  frame[0] = reinterpret_cast<void*>(body);
  frame[1] = argument;
  frame[6] = reinterpret_cast<void*>(enter_fiber);
  top_ = frame;
}

}  // namespace crosswave
