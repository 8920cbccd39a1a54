#include "cache.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>

#include "support.h"

namespace crosswave {
namespace {

std::string this_boot() {
  std::string boot = "unknown";
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  return boot;
}

bool stamps_match(const std::string& folder, const std::string& stamps) {
  std::ifstream file(stamps);
  std::string line;
  if (!std::getline(file, line) || (line != "any" && line != this_boot())) return false;
  while (std::getline(file, line)) {
    if (line == "end") return true;
    if (line.empty()) continue;
    const std::string name = line.substr(line.find(' ', line.find(' ') + 1) + 1);
    struct stat status;
    if (lstat((folder + "/" + name).c_str(), &status) != 0) return false;
    const long changed = status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec;
    if (line != format("%ld %ld %s", status.st_size, changed, name.c_str())) return false;
  }
  return false;
}

}  // namespace

bool is_unchanged(const std::string& folder) {
  if (stamps_match(folder, folder + "/.crosswave-stamps")) return true;
  const char* temporary = std::getenv("TMPDIR");
  const std::string spare =
      format("%s/crosswave-stamps-%u", temporary && *temporary ? temporary : "/tmp", getuid());
  struct stat entry, owned;
  return stat(folder.c_str(), &entry) == 0 && lstat(spare.c_str(), &owned) == 0 &&
         owned.st_uid == getuid() &&
         stamps_match(folder, format("%s/%lu-%lu", spare.c_str(), entry.st_dev, entry.st_ino));
}

void hold(const Settings& settings, const std::string& folder) {
  constexpr size_t kDigits = 15;
  static const int locks = open(settings.cache_locks.c_str(), O_RDONLY | O_CLOEXEC);
  struct flock byte = {};
  byte.l_type = F_RDLCK;
  byte.l_start = std::strtoll(folder.substr(folder.rfind('/') + 1, kDigits).c_str(), nullptr, 16);
  byte.l_len = 1;
  while (fcntl(locks, F_OFD_SETLKW, &byte) != 0 && errno == EINTR) {
  }
  utimes(folder.c_str(), nullptr);
}

}  // namespace crosswave
