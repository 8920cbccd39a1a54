// Small helpers that the whole runtime uses.
#pragma once

#include <pthread.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace crosswave {

constexpr size_t kPage = 4096;

constexpr size_t divide_up(size_t value, size_t step) { return value / step + (value % step != 0); }
constexpr size_t align_up(size_t value, size_t step) { return divide_up(value, step) * step; }

constexpr uint32_t field_of(uint64_t bits, int first, int count) {
  return bits >> first & ((uint64_t(1) << count) - 1);
}

template <class T>
T read_at(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

// Never destroyed: the program's own destructors, and our threads, may still need it at exit.
template <class T>
T& lasting() {
  static T* const instance = new T;
  return *instance;
}

// One for each thread. A thread_local object would be gone before the program's own destructors.
template <class T>
T& per_thread() {
  static const pthread_key_t key = [] {
    pthread_key_t made;
    pthread_key_create(&made, [](void* own) { delete static_cast<T*>(own); });
    return made;
  }();
  T* own = static_cast<T*>(pthread_getspecific(key));
  if (!own) pthread_setspecific(key, own = new T);
  return *own;
}

// Owns the objects behind one kind of handle, so that a stale handle is an error and not a crash.
template <class T>
class Handles {
 public:
  T* add(std::shared_ptr<T> object) {
    std::lock_guard lock(mutex_);
    return (objects_[object.get()] = object).get();
  }

  std::shared_ptr<T> find(const void* handle) {
    std::lock_guard lock(mutex_);
    auto found = objects_.find(handle);
    return found == objects_.end() ? nullptr : found->second;
  }

  std::shared_ptr<T> remove(const void* handle) {
    std::lock_guard lock(mutex_);
    auto entry = objects_.extract(handle);
    return entry ? entry.mapped() : nullptr;
  }

 private:
  std::mutex mutex_;
  std::unordered_map<const void*, std::shared_ptr<T>> objects_;
};

template <class T>
Handles<T>& handles() {
  return lasting<Handles<T>>();
}

[[gnu::format(printf, 1, 2)]] std::string format(const char* pattern, ...);
std::vector<std::string> split(const std::string& text, char separator);
std::string demangle(const std::string& name);
std::string content_hash(std::string_view content);
int64_t nanoseconds();
int64_t ticks_at(int megahertz);

}  // namespace crosswave
