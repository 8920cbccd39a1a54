#include "faults.h"

#include <signal.h>
#include <sys/mman.h>

#include <csetjmp>
#include <cstdlib>

#include "access.h"
#include "messages.h"
#include "scheduler.h"
#include "support.h"

namespace crosswave {
namespace {

struct sigaction earlier_actions[NSIG];

struct Attempt {
  sigjmp_buf way_back;
  const void* volatile address;
};

[[gnu::tls_model("initial-exec")]] thread_local Attempt* attempt;

std::string describe_address(const Block& block, const char* address) {
  const std::string at = format("address %p", static_cast<const void*>(address));
  if (reinterpret_cast<size_t>(address) < 1 << 30) {
    return at + ", which is null or near it";
  }
  if (const ptrdiff_t offset = address - block.shared.begin(); std::abs(offset) <= 1l << 31) {
    return format("byte %td of its shared memory, which has %zu", offset, block.grid->shared_bytes);
  }
  for (const Wave& wave : block.waves) {
    const Mapping& stack = wave.fiber.stack();
    if (size_t(address - stack.begin() + (64 << 10)) < stack.size() + (128 << 10)) {
      return at + ", outside its stack: an index into a local array, or recursion, went too far";
    }
  }
  const auto nearest = block.grid->nearest_allocation(address);
  if (!nearest) return at + ", which is in no allocation";
  return at + format(", which is in no allocation; it is byte %td of the nearest, which has %zu",
                     address - nearest->start, nearest->size);
}

const char* describe_stop(Stop reason) {
  switch (reason) {
    case Stop::kTrap:
      return "trapped";
    case Stop::kBadCall:
      return "called a pointer that is no device function";
    case Stop::kPartialWave:
      return "ran a matrix instruction (MFMA or WMMA) under a partial mask: some lanes of the wave "
             "are off\n  hint: the GPU would read and overwrite their registers too; run it in "
             "every lane, in blocks of whole waves";
    case Stop::kUnknownInstruction:
      return "reached an instruction that the emulator does not support";
    case Stop::kWildJump:
      return "jumped to an address that is neither a function nor a place to return to";
    case Stop::kUnreachable:
      break;
  }
  return "reached code whose behaviour is undefined";
}

void handle_fault(int signal, siginfo_t* info, void* machine) {
  constexpr greg_t kWriteFault = 2, kFetchFault = 16;
  const greg_t cause = static_cast<ucontext_t*>(machine)->uc_mcontext.gregs[REG_ERR];
  const bool is_closed =
      signal == SIGSEGV && info->si_code == SEGV_ACCERR && !(cause & kFetchFault);
  const bool writes = cause & kWriteFault;
  char* const address = static_cast<char*>(info->si_addr);
  Block* const block = Scheduler::running_block();
  if (is_closed && (!block || may_access(block->grid->device, address, writes)) &&
      reopen(address, writes)) {
    return;
  }
  if (block) {
    // The processor does not tell an address that is not even canonical.
    const bool is_told = info->si_code != SI_KERNEL;
    block->last_words = [is_told, address, writes](const Block& block) {
      expect_access(block.grid->device, address, writes, block.describe());
      const std::string where =
          is_told ? describe_address(block, address) : "an address that is in no allocation";
      block.grid->faulted(
          format("memory fault in %s, at %s", block.describe().c_str(), where.c_str()), address);
    };
    // The handler never returns, which is what would have unblocked the signal.
    pthread_sigmask(SIG_SETMASK, &static_cast<ucontext_t*>(machine)->uc_sigmask, nullptr);
    block->abandon();
  }
  if (attempt) {
    attempt->address = address;
    pthread_sigmask(SIG_SETMASK, &static_cast<ucontext_t*>(machine)->uc_sigmask, nullptr);
    siglongjmp(attempt->way_back, 1);
  }
  const struct sigaction& earlier = earlier_actions[signal];
  if (earlier.sa_flags & SA_SIGINFO) return earlier.sa_sigaction(signal, info, machine);
  sigaction(signal, &earlier, nullptr);
  raise(signal);
}

void install_handlers() {
  struct sigaction action = {};
  action.sa_sigaction = handle_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (int signal : {SIGSEGV, SIGBUS}) sigaction(signal, &action, &earlier_actions[signal]);
}

std::mutex borrowers_mutex;
int borrowers = 0;

}  // namespace

BorrowedSignals::BorrowedSignals() {
  if (!is_hosted()) return;
  std::lock_guard lock(borrowers_mutex);
  if (borrowers++ == 0) install_handlers();
}

BorrowedSignals::~BorrowedSignals() {
  if (!is_hosted()) return;
  std::lock_guard lock(borrowers_mutex);
  if (--borrowers) return;
  for (int signal : {SIGSEGV, SIGBUS}) sigaction(signal, &earlier_actions[signal], nullptr);
}

void catch_faults() {
  static std::once_flag installed;
  if (!is_hosted()) std::call_once(installed, install_handlers);
}

void catch_kernel_faults(Mapping& signal_stack) {
  catch_faults();
  stack_t stack;
  sigaltstack(nullptr, &stack);
  if (!(stack.ss_flags & SS_DISABLE)) return;
  constexpr size_t kSize = 256 << 10;
  signal_stack = Mapping(kSize + kPage, PROT_NONE, kPage, kSize);
  stack = {signal_stack.begin(), 0, kSize};
  sigaltstack(&stack, nullptr);
}

std::optional<const void*> first_bad_address(const std::function<void()>& work) {
  Scheduler::of_this_thread();
  Attempt own;
  if (sigsetjmp(own.way_back, 0)) return attempt = nullptr, own.address;
  attempt = &own;
  work();
  attempt = nullptr;
  return {};
}

void stop_using_signal_stack(const Mapping& signal_stack) {
  const stack_t none = {nullptr, SS_DISABLE, 0};
  if (signal_stack.begin()) sigaltstack(&none, nullptr);
}

}  // namespace crosswave

using namespace crosswave;

// For an observer, before it opens memory to the running kernel.
extern "C" void crosswave_expect_access(const void* address) {
  const Block& block = *Scheduler::running_block();
  if (has_peers()) expect_access(block.grid->device, address, false, block.describe());
}

extern "C" void crosswave_stop(Wave* wave, Stop reason, const char* place) {
  Block& block = *wave->block;
  const char* what = describe_stop(reason);
  if (block.grid->fail()) {
    tell(format("%s%s%s%s %s", is_hosted() ? "" : "error: ", place, *place ? ": " : "",
                block.describe().c_str(), what));
    block.grid->stopped(reason);
  }
  block.abandon();
}
