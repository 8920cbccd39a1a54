#include "memory_files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "support.h"

namespace crosswave {

int make_file(size_t size) {
  const int file = memfd_create("crosswave", MFD_CLOEXEC);
  if (file < 0 || ftruncate(file, size) == 0) return file;
  close(file);
  return -1;
}

char* map_file(int file, size_t offset, size_t size, char* address) {
  const int flags = MAP_SHARED | (address ? MAP_FIXED : 0);
  void* start = mmap(address, size, PROT_READ | PROT_WRITE, flags, file, offset);
  return start == MAP_FAILED ? nullptr : static_cast<char*>(start);
}

int move_to_file(char* start, size_t size) {
  const int file = make_file(size);
  bool is_written = file >= 0;
  for (size_t offset = 0; is_written && offset < size; offset += kPage) {
    // Pages of zeros stay holes, so that sharing a large buffer does not commit it.
    const char* page = start + offset;
    if (page[0] == 0 && std::memcmp(page, page + 1, kPage - 1) == 0) continue;
    is_written = pwrite(file, page, kPage, offset) == kPage;
  }
  if (is_written && map_file(file, 0, size, start)) return file;
  if (file >= 0) close(file);
  return -1;
}

FileName FileName::of(int file) {
  struct stat status = {};
  fstat(file, &status);
  return {getpid(), file, status.st_ino};
}

int FileName::open() const {
  const std::string path = format("/proc/%d/fd/%d", process, file);
  struct stat status;
  const bool is_there = stat(path.c_str(), &status) == 0 && status.st_ino == inode;
  return is_there ? ::open(path.c_str(), O_RDWR | O_CLOEXEC) : -1;
}

}  // namespace crosswave
