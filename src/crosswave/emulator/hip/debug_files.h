// The cache may hold a code object's IR with its source lines. binary/debug_files.py reads it.
#pragma once

#include <string>

namespace crosswave {

struct DebugFiles {
  // Changes with the files, and is empty if there are none. Compiled kernels are kept under it.
  std::string key;
  // Of the program and the process: where several folders built the code, these choose one.
  std::string program_folder, current_folder;
};

DebugFiles find_debug_files(const std::string& build_id);

}  // namespace crosswave
