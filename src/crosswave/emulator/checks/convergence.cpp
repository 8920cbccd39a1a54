// Barriers that part of a block misses, and warp masks that name lanes which are not there.
//
// A thread that has ended is excused, as CUDA has it. So an absent thread is at fault only when it
// turns up: at another barrier, or in the code that follows the one it missed.
#include "checkers.h"

namespace crosswave::checks::convergence {
namespace {

void report_absence(const WaveState& wave, const Site& missed, Lanes lanes, const Site& seen_at) {
  const bool is_mask = missed.bytes != 0;
  const char* code = is_mask ? "warp-mask" : "divergent-barrier";
  if (!is_news(code, wave.place(missed))) return;
  const unsigned lane = first_lane(lanes);
  const char* deed =
      is_mask ? "warp mask that names an absent lane" : "barrier that a thread misses";
  report({code,
          wave.party(deed, missed, lane),
          {},
          {},
          wave.party("the absent thread goes on here", seen_at, lane)});
}

// In machine code, the arm of a branch that returns may follow the other arm's barrier. So the
// absent thread must come to the same statement as one that was there.
void rejoin_in_machine_code(WaveState& wave, const Site& site, Lanes running) {
  wave.rejoined[&site] |= running;
  WaveState* with_absent = nullptr;
  bool has_attendant = false;
  for (WaveState& each : wave.block->waves) {
    const Lanes lanes = each.rejoined[&site] & each.lanes;
    const Lanes absent = each.attendance[site.group].absent;
    if (lanes & absent) with_absent = &each;
    has_attendant |= (lanes & ~absent) != 0;
  }
  if (!with_absent || !has_attendant) return;
  const Attendance& attendance = with_absent->attendance[site.group];
  report_absence(*with_absent, *attendance.missed, with_absent->rejoined[&site] & attendance.absent,
                 site);
}

}  // namespace

void begin_block(BlockState& block) {
  block.barriers = 0;
  for (WaveState& wave : block.waves) {
    wave.barriers = wave.arrived = wave.absent = 0;
    wave.attendance.assign(block.work.facts->groups, {});
    wave.rejoined.clear();
  }
}

void arrive(WaveState& wave, const Site& site, Lanes running) {
  if (wave.absent & running) report_absence(wave, *wave.missed, wave.absent & running, site);
  wave.waits_at = &site;
  wave.arrived = running;
}

void end_barrier(BlockState& block) {
  const auto first = std::ranges::find_if(block.waves, &WaveState::arrived);
  if (first == block.waves.end()) return;  // Machine code does not always tell.
  const Site& site = *first->waits_at;
  for (WaveState& wave : block.waves) {
    const Lanes arrived = std::exchange(wave.arrived, 0), absent = wave.lanes & ~arrived;
    const Site& own = arrived ? *wave.waits_at : site;
    if (own.place != site.place && !own.has(Site::kNamed) && !site.has(Site::kNamed)) {
      report_absence(wave, site, arrived, own);
    }
    if (!absent) continue;
    Attendance& attendance = wave.attendance[own.group];
    if (absent & attendance.rejoined) {
      report_absence(wave, own, absent & attendance.rejoined, *attendance.rejoined_at);
    }
    attendance.absent |= absent;
    attendance.missed = &own;
    if (absent & ~wave.absent) wave.missed = &own;
    wave.absent |= absent;
  }
}

Lanes check_masks(WaveState& wave, const Site& site, Lanes running, const int64_t* masks) {
  Lanes named = 0;
  for (Lanes left = running; left; left &= left - 1) {
    const unsigned lane = first_lane(left);
    const Lanes mask = site.value(masks, lane);
    named |= mask;
    if (!(mask >> lane & 1) && is_news("warp-mask", wave.place(site))) {
      report({"warp-mask", wave.party("warp mask that leaves out its own caller", site, lane)});
    }
  }
  const Lanes absent = named & wave.lanes & ~running;
  Attendance& attendance = wave.attendance[site.group];
  if (absent & ~attendance.absent) attendance.missed = &site;
  attendance.absent |= absent;
  return absent;
}

void rejoin(WaveState& wave, const Site& site, Lanes running) {
  if (wave.block->work.facts->is_machine_code) return rejoin_in_machine_code(wave, site, running);
  Attendance& attendance = wave.attendance[site.group];
  attendance.rejoined |= running;
  attendance.rejoined_at = &site;
  if (attendance.absent & running) {
    report_absence(wave, *attendance.missed, attendance.absent & running, site);
  }
}

}  // namespace crosswave::checks::convergence
