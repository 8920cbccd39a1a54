// The checkers, each in the file of its name. program.cpp and kernels.cpp tell them what happens.
#pragma once

#include "interpreter.h"
#include "running.h"

namespace crosswave::checks {

namespace bounds {
void check_alignment(const Access& access);
// For bytes that no live buffer holds. Afterwards the access can go ahead, if it is near one.
void check_stray(const WaveContext& context, const Site& site, unsigned lane, char* address,
                 size_t bytes);
void check_stray(const Party& party, const char* address, size_t bytes);
void report_local(const WaveState& wave, const Site& site, unsigned lane, int64_t offset);
// True if the address is in freed memory, which is then mapped again.
bool check_freed(const Party& party, const char* address, size_t bytes = 1);
// Machine code may then use what no buffer holds there. A size of 0 ends that.
void exempt(const char* start, size_t size);
}  // namespace bounds

namespace lifetimes {
void allocate(const Allocation& allocation);
void place_variable(char* start, size_t size, const std::string& name);
void release(const char* start, size_t size);
void reset(int device);
void refuse_free(const Party& party, const char* pointer);
void* allocate_in_kernel(WaveContext& context, Party party, size_t size);
void free_in_kernel(WaveContext& context, Party party, char* pointer);
void end_contents(const Buffer& buffer);
void report_leaks();
}  // namespace lifetimes

namespace unwritten {
void open(Buffer& buffer, const Running& running);
void begin_block(BlockState& block);
bool is_written(const Access& access);
// The lanes that get a value which was never written.
Lanes read(const Access& access);
void write(const Access& access, Lanes with_garbage);
void check_atomic(const Access& access);
void note_absent(WaveState& wave, const Site& site, Lanes running, Lanes absent);
void report_use(const WaveState& wave, const Site& site, Lanes lanes);
// For when the buffer's contents can be followed no further.
void report_computed_garbage(const Buffer& buffer);
// Either buffer is null for the host's own memory.
void copy(const Work& work, Buffer* target, const char* to, const Buffer* source, const char* from,
          size_t size);
}  // namespace unwritten

namespace races {
void begin_launch(Running& launch);
void end_launch();
void open(Buffer& buffer);
void begin_block(BlockState& block);
void check_read(const Access& access);
void check_write(const Access& access);
void signal(WaveState& wave, const Site& site);
// `values` tell what each lane stored, if they are given.
void settle_doubts(WaveState& wave, const Site& site, const int64_t* values);
void fence(WaveState& wave, const Site& site, Lanes running);
// Without `masks`, it is of the warps that have a running lane.
void sync_lanes(WaveState& wave, const Site& site, Lanes running, const int64_t* masks);
void end_barrier(BlockState& block);
void arrive_at_grid_barrier(BlockState& block);
}  // namespace races

namespace bulk {
// Each gives the lanes that are left. The first is for a site that has rows, the second for lanes
// that reach a word each.
template <bool kWrites>
Lanes pass_rows(WaveState& wave, const Site& site, View& view, Lanes lanes,
                const int64_t* addresses, size_t base);
template <bool kWrites>
Lanes pass_words(WaveState& wave, const Site& site, View& view, Lanes lanes,
                 const int64_t* addresses, size_t base);
}  // namespace bulk

namespace convergence {
void begin_block(BlockState& block);
void arrive(WaveState& wave, const Site& site, Lanes running);
void end_barrier(BlockState& block);
// The lanes that a mask names and that are not running.
Lanes check_masks(WaveState& wave, const Site& site, Lanes running, const int64_t* masks);
void rejoin(WaveState& wave, const Site& site, Lanes running);
}  // namespace convergence

namespace warp_size {
void report_assumption(const WaveState& wave, const Site& site, Lanes lanes);
void note_step(WaveState& wave, const Site& site, unsigned lane, unsigned step);
void end_launch(const Running& launch);
}  // namespace warp_size

namespace waits {
// `texts` are two C strings: what happened, and the hint.
void report_early_use(const WaveState& wave, const Site& site, unsigned lane, const char* texts);
}  // namespace waits

namespace streams {
void find_unordered(View& view, const Work& work);
// The launch of another stream that made the stamp, if nothing orders it before this block.
const Work* unordered_maker(const BlockState& block, const View& view, Stamp stamp);
void check_against_copies(Access access);
void check_copy(Running& copy, const std::shared_ptr<Buffer>& buffer, Range range, bool writes);
// What in the use conflicts with an access to these bytes, and at which of them.
std::optional<std::pair<Party, size_t>> conflict(const Buffer& buffer, const Use& use, Range range,
                                                 bool writes);
void end_work(Running& running);
}  // namespace streams

namespace host {
void catch_faults();
void protect(const Buffer& buffer);
void open(Buffer& buffer);
void close(const std::shared_ptr<Buffer>& buffer);
void after_waiting();
}  // namespace host

namespace snapshots {
void open(const Buffer& buffer, Running& running);
void record(const Running& launch);
}  // namespace snapshots

namespace coverage {
void begin_launch();
void end_launch();
void note_machine_code(const KernelFacts& facts);
void give_up(const std::string& reason);
}  // namespace coverage

}  // namespace crosswave::checks

extern "C" [[gnu::visibility("default")]] crosswave::Observer* crosswave_observer();
