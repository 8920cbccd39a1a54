// Asks the kernel compiler, which is a Python process, for work. helper.py lists the jobs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "settings.h"

namespace crosswave {

// A job, then its arguments. Gives nothing on success, or else the error to show.
std::string ask_compiler(const Settings& gpu, std::vector<std::string_view> request);

}  // namespace crosswave
