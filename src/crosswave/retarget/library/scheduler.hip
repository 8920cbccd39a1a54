// Lets the lanes of a wave make progress independently. See ../threads/pieces.py.
#define CW_WITHOUT_HIP
#include "export.h"

#include <crosswave/wave.h>

using namespace crosswave;

extern "C" __device__ void __cw_grid_sync(), __cw_multi_grid_sync();

// As `State` in ../threads/meetings.py.
enum State : unsigned { running, ended, meeting, at_barrier, at_grid, at_multi_grid };

constexpr unsigned state_shift = 24, held = 1 << 23;
// Lanes are held back for at most this many turns, in case they are what the others wait for.
constexpr unsigned most_turns_held = 4096;

struct Thread {
  unsigned next;  // A piece, with the state above it, so that one comparison tests both.
  int word;       // What it offers at a meeting, and then what it read.
  unsigned source;
  unsigned turns;
  Lanes peers;  // Those that it waits for, and then those of them that offered other than 0.
};

static_assert(sizeof(Thread) <= 32, "pieces.py reserves this much");

static CW_DEVICE bool is(const Thread* thread, State state) {
  return thread->next >> state_shift == state;
}

static CW_DEVICE void resume(Thread* thread) { thread->next &= (1u << state_shift) - 1; }

static CW_DEVICE Lanes from_lane(Lanes value, unsigned lane) {
  const unsigned low = __builtin_amdgcn_readlane(value, lane);
  return Lanes(__builtin_amdgcn_readlane(value >> 32, lane)) << 32 | low;
}

// The lanes whose peers have all come with the same mask, or have ended.
static CW_DEVICE Lanes complete_meetings(const Thread* thread, Lanes waiting, Lanes alive) {
  Lanes complete = 0;
  while (waiting) {
    const Lanes peers = from_lane(thread->peers, lowest_lane(waiting));
    const Lanes group = wave_ballot(thread->peers == peers) & waiting;
    if (!(peers & alive & ~group)) complete |= group;
    waiting &= ~group;
  }
  return complete;
}

static CW_DEVICE void end_meetings(Thread* thread, Lanes lanes, bool exchanges) {
  if (!(lanes >> wave_lane() & 1)) return;
  if (exchanges) {
    thread->peers &= wave_ballot(thread->word != 0);
    thread->word = __cw_wave_read(thread->word, thread->source);
  }
  __cw_wave_sync();
  resume(thread);
}

CW_EXPORT void __cw_thread_go(Thread* thread, unsigned piece, unsigned state, bool holds) {
  thread->next = state << state_shift | (holds ? held : 0) | piece;
}

// If a lane has to come back to a piece, those that are ahead of it wait where they are. So they
// all meet again after a branch or a loop, as they do on NVIDIA's GPUs.
CW_EXPORT void __cw_thread_hold(Thread* thread) {
  if (thread->turns % most_turns_held && any_in_wave(thread->next & held)) thread->next |= held;
}

CW_EXPORT bool __cw_thread_is_at(const Thread* thread, unsigned piece) {
  return thread->next == piece;
}

CW_EXPORT void __cw_thread_begin(Thread* thread) { *thread = {}; }

CW_EXPORT void __cw_thread_gather(Thread* thread, Lanes mask, unsigned span) {
  thread->peers = Peers{mask, span}.lanes();
}

CW_EXPORT void __cw_thread_offer_read(Thread* thread, int word, unsigned source) {
  thread->word = word, thread->source = source;
}

CW_EXPORT void __cw_thread_offer_ballot(Thread* thread, bool vote) { thread->word = vote; }
CW_EXPORT int __cw_thread_take_read(const Thread* thread) { return thread->word; }
CW_EXPORT Lanes __cw_thread_take_ballot(const Thread* thread) { return thread->peers; }

// Resumes the lanes that need wait no longer. False when all have ended. The whole wave calls it.
// `states` has a bit for each state that the kernel uses.
CW_EXPORT bool __cw_thread_schedule(Thread* thread, unsigned states, bool exchanges) {
  thread->turns = any_in_wave(thread->next & held) ? thread->turns % most_turns_held + 1 : 1;
  thread->next &= ~held;
  const Lanes alive = wave_ballot(!is(thread, ended));
  const bool is_stalled = !any_in_wave(is(thread, running));
  const Lanes waiting = states >> meeting & 1 ? wave_ballot(is(thread, meeting)) : 0;
  if (waiting) {
    // A mask that names lanes which will never come is served without them, as in lockstep.
    const Lanes complete = complete_meetings(thread, waiting, alive);
    end_meetings(thread, complete || !is_stalled ? complete : waiting, exchanges);
  } else if (is_stalled && alive) {
    if (states >> at_grid & 1 && any_in_wave(is(thread, at_grid))) {
      __cw_grid_sync();
    } else if (states >> at_multi_grid & 1 && any_in_wave(is(thread, at_multi_grid))) {
      __cw_multi_grid_sync();
    } else if (states >> at_barrier & 1) {
      __cw_block_sync(0);
    }
    if (!is(thread, ended)) resume(thread);
  }
  return alive != 0;
}
