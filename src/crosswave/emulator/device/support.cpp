#include "support.h"

#include <cxxabi.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <ctime>

namespace crosswave {

std::string format(const char* pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  char* text = nullptr;
  const int length = vasprintf(&text, pattern, arguments);
  va_end(arguments);
  if (length < 0) return {};
  std::string result(text, length);
  std::free(text);
  return result;
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> pieces;
  for (size_t start = 0; start < text.size(); start += pieces.back().size() + 1) {
    pieces.push_back(text.substr(start, text.find(separator, start) - start));
  }
  return pieces;
}

std::string demangle(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  // A suffix after a dot keeps one file's static names from another's.
  char* text = abi::__cxa_demangle(name.substr(0, name.find('.')).c_str(), nullptr, 0, nullptr);
  std::string result = text ? text : name;
  std::free(text);
  return result;
}

std::string content_hash(std::string_view content) {
  const std::hash<std::string_view> hash;
  return format("%016zx%016zx", hash(content), hash(content.substr(content.size() / 2)));
}

int64_t nanoseconds() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

int64_t ticks_at(int megahertz) {
  static const int64_t start = nanoseconds();
  return (nanoseconds() - start) * megahertz / 1000;
}

}  // namespace crosswave
