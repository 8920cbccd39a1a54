#include "messages.h"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <set>

#include "observer.h"
#include "progress.h"
#include "support.h"

namespace crosswave {
namespace {

struct Kept : std::mutex {
  std::string text;
};

}  // namespace

Observer* observer = nullptr;

void tell(const std::string& message) {
  if (is_hosted()) return keep_message(message);
  without_progress([&] {
    std::fflush(stdout);
    std::fprintf(stderr, "crosswave: %s\n", message.c_str());
  });
}

void tell_once(const std::string& message) {
  struct Told : std::mutex, std::set<std::string> {};
  constexpr size_t kMostMessages = 20;
  Told& told = lasting<Told>();
  std::lock_guard<std::mutex> lock(told);
  if (told.size() < kMostMessages && told.insert(message).second) tell(message);
}

void die(const std::string& message, const std::string& hint) {
  const std::string text = message + (hint.empty() ? "" : "\n  hint: " + hint);
  if (observer) observer->gives_up(text);
  if (is_hosted()) throw Failure{text};
  static std::atomic_flag dying;
  while (dying.test_and_set()) pause();
  tell("error: " + text);
  _exit(EXIT_FAILURE);
}

void keep_message(const std::string& message) {
  Kept& kept = lasting<Kept>();
  std::lock_guard<std::mutex> lock(kept);
  kept.text += message + "\n";
}

std::string take_messages() {
  Kept& kept = lasting<Kept>();
  std::lock_guard<std::mutex> lock(kept);
  return std::exchange(kept.text, "");
}

}  // namespace crosswave
