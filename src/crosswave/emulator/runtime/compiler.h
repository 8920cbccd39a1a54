// Asks the kernel compiler, which is a Python process, for work. helper.py has the protocol.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace crosswave {

// Empty on success, or else the error to show.
std::string ask_compiler(std::vector<std::string_view> request);

}  // namespace crosswave
