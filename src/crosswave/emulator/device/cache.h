// Uses the cache by the rules of cache_locks.py and cache_stamps.py, without starting Python.
#pragma once

#include <string>

#include "settings.h"

namespace crosswave {

// For a library that is whole and yet does not load.
constexpr char kLoadHint[] =
    "if that file system forbids running programs, set CROSSWAVE_CACHE_DIR to another";

// Keeps the size limit from deleting a folder until the process ends, and marks it as just used.
// The folder need not exist yet.
void hold(const Settings& settings, const std::string& folder);

// Whether the folder is as it was when it was last found whole. If not, the helper must be asked
// for it, which reads it through and makes it again if need be.
bool is_unchanged(const std::string& folder);

}  // namespace crosswave
