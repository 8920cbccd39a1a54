// Keeps the cache's size limit from deleting what this process uses, as cache_locks.py describes.
#pragma once

#include <string>

#include "settings.h"

namespace crosswave {

// Holds a folder of the cache until the process ends, and marks it as just used. False if the
// folder is absent, in which case it is held all the same.
bool hold(const Settings& settings, const std::string& folder);

}  // namespace crosswave
