// Registers of machine code that are used before the wait for their load. isa/waits.py finds them.
#include "checkers.h"

namespace crosswave::checks::waits {

void report_early_use(const WaveState& wave, const Site& site, unsigned lane, const char* texts) {
  if (!is_news("missing-wait", wave.place(site))) return;
  const Party load = wave.block->work.party("loaded here", site.extent, wave.block->index,
                                            wave.first_thread + lane);
  const char* hint = texts + std::strlen(texts) + 1;
  report({"missing-wait", wave.party(texts, site, lane), {}, {}, load, hint});
}

}  // namespace crosswave::checks::waits
