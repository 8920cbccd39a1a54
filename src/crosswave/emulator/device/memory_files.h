// Memory that other processes can open lives in anonymous files.
#pragma once

#include <sys/types.h>

#include <cstddef>

namespace crosswave {

// A file in memory, or -1.
int make_file(size_t size);
// Null on failure. With an `address`, it takes the place of what is there.
char* map_file(int file, size_t offset, size_t size, char* address = nullptr);
// Moves these pages into a file, where they keep their address and contents. Negative on failure.
int move_to_file(char* start, size_t size);

// Names a file as /proc does.
struct FileName {
  static FileName of(int file);
  // Negative if that process no longer holds it.
  int open() const;

  int process, file;
  ino_t inode;  // Tells the file from a later one with the same descriptor.
};

}  // namespace crosswave
