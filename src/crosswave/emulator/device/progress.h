// Shows how far a long kernel has come, if standard error is a terminal.
#pragma once

#include <functional>

namespace crosswave {

struct Grid;

// Lives while the grid runs.
class WatchedGrid {
 public:
  explicit WatchedGrid(Grid& grid);
  ~WatchedGrid();

 private:
  Grid& grid_;
};

// Takes the progress off the screen, and keeps it off while `print` runs.
void without_progress(const std::function<void()>& print);

}  // namespace crosswave
