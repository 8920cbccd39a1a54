#include "debug_files.h"

#include <filesystem>
#include <set>

#include "cache.h"
#include "device.h"
#include "settings.h"
#include "support.h"

namespace crosswave {

DebugFiles find_debug_files(const std::string& build_id) {
  namespace fs = std::filesystem;
  const std::string entry = gpu().debug_root + "/" + build_id;
  hold(gpu(), entry);
  std::error_code ignored;
  std::set<std::string> stamps;
  for (fs::directory_iterator file(entry, ignored), end; file != end; file.increment(ignored)) {
    const auto written = file->last_write_time(ignored).time_since_epoch().count();
    stamps.insert(file->path().filename().string() + std::to_string(written));
  }
  DebugFiles files;
  if (stamps.empty()) return files;
  if (stamps.size() > 1) {
    files.program_folder = fs::read_symlink("/proc/self/exe", ignored).parent_path();
    files.current_folder = fs::current_path(ignored);
  }
  std::string all = files.program_folder + '\n' + files.current_folder;
  for (const std::string& stamp : stamps) all += stamp;
  files.key = format("-%016zx", std::hash<std::string>()(all));
  return files;
}

}  // namespace crosswave
