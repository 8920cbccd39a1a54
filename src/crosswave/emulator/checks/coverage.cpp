// How many launches were checked, and what was not. run/checking/coverage.py reads it.
//
// Each event is written as it happens, as a process may end at any moment.
#include <pthread.h>

#include "checkers.h"

namespace crosswave::checks::coverage {
namespace {

std::atomic<int> running_launches;
[[maybe_unused]] const int registered =
    pthread_atfork(nullptr, nullptr, [] { running_launches = 0; });

}  // namespace

void begin_launch() {
  running_launches++;
  append_to("tally", "(", 1);
}

void end_launch() {
  running_launches--;
  append_to("tally", ")", 1);
}

void note_machine_code(const KernelFacts& facts) {
  const std::string line = format("{\"left_out\":%s}\n", facts.left_out.c_str());
  append_to("machine", line.data(), line.size());
}

void give_up(const std::string& reason) {
  if (!is_news("unchecked", reinterpret_cast<void*>(std::hash<std::string>()(reason)))) return;
  const std::string line = format(R"({"party":%s,"is_in_launch":%d})"
                                  "\n",
                                  Party{reason, call_stack()}.json().c_str(), running_launches > 0);
  append_to("unchecked", line.data(), line.size());
}

}  // namespace crosswave::checks::coverage
