// The adapters find their own memory, so the calls that size and prepare a workspace do little.
#pragma once

#include "call.h"

namespace adapter {

// Not zero, as programs take a null workspace for a failure.
constexpr int kWorkspaceSize = 16;

// The answer goes to each size_t that the routine has, or else to its last int.
template <class... Parameters>
void workspace_size(void* handle, Parameters... arguments) {
  find<Context>(handle);
  int* last_int = nullptr;
  const auto visit = [&]<class T>(T argument) {
    if constexpr (std::is_same_v<T, size_t*>) answer(argument, kWorkspaceSize);
    if constexpr (std::is_same_v<T, int*>) last_int = argument;
  };
  (visit(arguments), ...);
  if (!(std::is_same_v<Parameters, size_t*> || ...)) answer(last_int, kWorkspaceSize);
}

template <class... Parameters>
void prepare_nothing(void* handle, Parameters...) {
  find<Context>(handle);
}

}  // namespace adapter
