#include "cache.h"

#include <fcntl.h>
#include <sys/time.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

namespace crosswave {

bool hold(const Settings& settings, const std::string& folder) {
  constexpr size_t kDigits = 15;
  static const int locks = open(settings.cache_locks.c_str(), O_RDONLY | O_CLOEXEC);
  struct flock byte = {};
  byte.l_type = F_RDLCK;
  byte.l_start = std::strtoll(folder.substr(folder.rfind('/') + 1, kDigits).c_str(), nullptr, 16);
  byte.l_len = 1;
  while (fcntl(locks, F_OFD_SETLKW, &byte) != 0 && errno == EINTR) {
  }
  return utimes(folder.c_str(), nullptr) == 0 || access(folder.c_str(), F_OK) == 0;
}

}  // namespace crosswave
