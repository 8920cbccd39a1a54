#include "progress.h"

#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "grid.h"
#include "support.h"
#include "threads.h"

namespace crosswave {
namespace {

constexpr int64_t kSecond = 1'000'000'000, kQuietTime = 2 * kSecond;
constexpr useconds_t kRefreshMicroseconds = 250'000;
constexpr size_t kLongestName = 40;

bool has_terminal() {
  static const bool answer = [] {
    const char* kind = std::getenv("TERM");
    return isatty(STDERR_FILENO) && !(kind && std::strcmp(kind, "dumb") == 0);
  }();
  return answer;
}

// The program may have redirected it since, or the shell may have put the job in the background.
bool may_draw() {
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return isatty(STDERR_FILENO) && (foreground <= 0 || foreground == getpgrp());
}

std::string duration(int64_t seconds) {
  if (seconds < 120) return format("%ld s", seconds);
  return seconds < 7200 ? format("%ld min", seconds / 60) : format("%ld h", seconds / 3600);
}

std::string describe(const Grid& grid, int64_t elapsed) {
  std::string name = demangle(grid.kernel);
  if (name.starts_with("void ")) name.erase(0, name.find(' ') + 1);
  if (name.size() > kLongestName) name.replace(kLongestName - 3, name.npos, "...");
  const uint64_t ended = grid.ended_blocks, all = grid.block_count;
  std::string text = format("crosswave: %s: %lu of %lu blocks in %s", name.c_str(), ended, all,
                            duration(elapsed / kSecond).c_str());
  if (ended && ended < all) {
    const double left = double(elapsed) / kSecond * (all - ended) / ended;
    text += format(", about %s left", duration(int64_t(left) + 1).c_str());
  }
  return text;
}

class Display {
 public:
  void add(Grid& grid) {
    std::lock_guard lock(mutex);
    running_.push_back({&grid, nanoseconds()});
    // A forked child has none of its parent's threads.
    if (std::exchange(thread_owner_, getpid()) != getpid()) start_thread([this] { refresh(); });
  }

  void remove(Grid& grid) {
    std::lock_guard lock(mutex);
    if (running_.front().grid == &grid) erase();
    std::erase_if(running_, [&](const Running& each) { return each.grid == &grid; });
  }

  void erase() {
    if (std::exchange(is_drawn_, false)) put("\33[K");
  }

  std::mutex mutex;

 private:
  struct Running {
    Grid* grid;
    int64_t since;
  };

  static void put(const std::string& text) {
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
  }

  // The text follows the cursor, which stays put, so a line that the program has begun is safe.
  void draw(const std::string& text) {
    constexpr char kSaveCursor[] = "\0337", kRestoreCursor[] = "\0338";
    constexpr char kStopWrapping[] = "\33[?7l", kWrap[] = "\33[?7h";
    put(format("%s%s\33[K%s%s%s", kSaveCursor, kStopWrapping, text.c_str(), kWrap, kRestoreCursor));
    is_drawn_ = true;
  }

  void refresh() {
    for (;;) {
      usleep(kRefreshMicroseconds);
      std::lock_guard lock(mutex);
      if (running_.empty()) return void(thread_owner_ = 0);
      const auto [grid, since] = running_.front();
      if (nanoseconds() - since < kQuietTime || !may_draw()) continue;
      grid->is_shown = true;
      draw(describe(*grid, nanoseconds() - since));
    }
  }

  std::vector<Running> running_;
  pid_t thread_owner_ = 0;
  bool is_drawn_ = false;
};

}  // namespace

WatchedGrid::WatchedGrid(Grid& grid) : grid_(grid) {
  if (has_terminal()) lasting<Display>().add(grid);
}

WatchedGrid::~WatchedGrid() {
  if (has_terminal()) lasting<Display>().remove(grid_);
}

void without_progress(const std::function<void()>& print) {
  if (!has_terminal()) return print();
  std::lock_guard lock(lasting<Display>().mutex);
  lasting<Display>().erase();
  print();
}

}  // namespace crosswave
