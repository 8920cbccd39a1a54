// Takes what the runtime tells of the program's calls, and tells the checkers.
#include <unistd.h>

#include <cstdlib>

#include "checkers.h"

namespace crosswave::checks {
namespace {

thread_local Running* running;

class Checks final : public Observer {
  void allocated(const Allocation& allocation) override { lifetimes::allocate(allocation); }
  void resets(int device) override { lifetimes::reset(device); }

  void placed_variable(char* start, size_t size, const std::string& name) override {
    lifetimes::place_variable(start, size, name);
  }

  void released(const void* start, size_t size) override {
    lifetimes::release(static_cast<const char*>(start), size);
  }

  void lent(const void* start, size_t size) override {
    bounds::exempt(static_cast<const char*>(start), size);
  }

  void exported(const void* start) override {
    Lock lock(state_mutex());
    Buffer& buffer = *buffers().holder(start);
    host::open(buffer);
    unwritten::report_computed_garbage(buffer);
    buffer.is_all_written = true;
  }

  // It stays reserved between the graph's launches, even if each of them frees it.
  void given_to_graph(const void* start) override {
    Lock lock(state_mutex());
    buffers().holder(start)->is_leak_if_kept = false;
  }

  void refused_free(const void* pointer) override {
    lifetimes::refuse_free({"", call_stack()}, static_cast<const char*>(pointer));
  }

  void refused_range(const void* start, size_t size) override {
    bounds::check_stray({"copy or fill", call_stack()}, static_cast<const char*>(start), size);
  }

  void gives_up(const std::string& reason) override { coverage::give_up(reason); }

  std::function<void()> queued(const ObservedStream& stream, std::function<void()> body) override {
    return [work = std::make_shared<Work>(stream, call_stack()), body = std::move(body)] {
      Running state = {work};
      Running* const outer = std::exchange(running, &state);
      begin_in_order(*work);
      body();
      state.finish();
      if (state.serial) coverage::end_launch();
      running = outer;
    };
  }

  void copies(void* to, const void* from, size_t size) override {
    Lock lock(state_mutex());
    const Buffer* source = use(from, size, false);
    unwritten::copy(*running->work, use(to, size, true), static_cast<char*>(to), source,
                    static_cast<const char*>(from), size);
  }

  void fills(void* to, size_t size) override { copies(to, nullptr, size); }

  // What a maths routine does to its operands is not known, so it may have written any part.
  void library_uses(const void* operand) override {
    Lock lock(state_mutex());
    const auto buffer = buffers().holder(operand);
    if (!buffer || !running) return;
    running->use(buffer);
    unwritten::report_computed_garbage(*buffer);
    buffer->is_all_written = true;
  }

  void launches(const ObservedLaunch& launch, WaveContext& shared_fields) override {
    static std::atomic<uint64_t> count;
    Work& work = *running->work;
    work.kernel = launch.kernel;
    work.grid = launch.grid;
    work.block = std::to_array(shared_fields.block_size);
    running->serial = ++count;
    running->code = launch.code;
    running->argument_bytes = launch.argument_bytes;
    running->dynamic_shared_bytes = launch.dynamic_shared_bytes;
    shared_fields.observed_launch = running;
    coverage::begin_launch();
  }

  void records(const void* recording) override { note_recording(*running->work, recording); }
  void awaits(const void* recording) override { wait_for_recording(*running->work, recording); }

  // The function may tell any thread of the program that the stream has come this far.
  void calls_host() override {
    Lock lock(state_mutex());
    host_clock().join(running->work->clock);
    host::after_waiting();
  }

  void stalled(const WaveContext& context, const char* place, const std::string& hint) override {
    const BlockState& block = *static_cast<WaveState*>(context.observed_wave)->block;
    // In an observed kernel, the text of a place is its index.
    const unsigned index = std::strtoul(place, nullptr, 10);
    const Party party = block.work.party("wait that nothing can end", index, block.index, {});
    report({"deadlock", party, {}, {}, {}, hint});
  }

  void host_saw(const void* recording) override {
    host_waits_for(recording);
    host::after_waiting();
  }

  void host_saw(const ObservedStream& stream) override {
    host_waits_for(stream);
    host::after_waiting();
  }

  void host_saw_device(int device) override {
    host_waits_for_device(device);
    host::after_waiting();
  }

  // One side of a copy. Null for the host's own memory.
  static Buffer* use(const void* start, size_t size, bool writes) {
    const auto buffer = buffers().holder(start);
    const char* address = static_cast<const char*>(start);
    if (!buffer) {  // A stream that has a thread may have freed it since the call.
      bounds::check_freed(running->work->party("copy or fill"), address, size);
      return nullptr;
    }
    running->use(buffer);
    if (!buffer->holds(address, size)) {
      // A copy may run from registered memory on into the rest of the host's.
      if (buffer->home != Buffer::kForeign)
        bounds::check_stray(running->work->party("copy or fill"), address, size);
      return nullptr;
    }
    const size_t offset = address - buffer->start;
    streams::check_copy(*running, buffer, {offset, offset + size}, writes);
    return buffer.get();
  }
};

pid_t checked_process;

// What is registered during exit() runs last, so this follows the destructors of every library,
// whichever was loaded first. A program that fails, or a forked child, has no duty to tidy up.
[[gnu::destructor]] void check_after_destructors() {
  if (getpid() != checked_process) return;
  on_exit(
      [](int status, void*) {
        Lock lock(state_mutex());
        for (const auto& [start, buffer] : buffers().live) lifetimes::end_contents(*buffer);
        if (status == 0) lifetimes::report_leaks();
      },
      nullptr);
}

}  // namespace
}  // namespace crosswave::checks

crosswave::Observer* crosswave_observer() {
  using namespace crosswave::checks;
  if (!interpreter::is_host) host::catch_faults();
  checked_process = getpid();
  return new Checks;
}
