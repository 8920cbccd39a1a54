// The driver's state belongs to one process: a forked child starts afresh, as under Linux.
#pragma once

#include <pthread.h>

namespace crosswave::kfd {

template <class T>
T& of_process() {
  static T* instance = (pthread_atfork(nullptr, nullptr, [] { instance = new T; }), new T);
  return *instance;
}

}  // namespace crosswave::kfd
