// A code object's machine code, by which both fronts find the same compiled kernels.
#pragma once

#include <string>
#include <string_view>

#include "settings.h"

namespace crosswave {

enum class Layout { kFile, kLoaded };

// What a code object has in a file and in a GPU's memory alike, as an ELF file with no sections:
// its constant segments and its dynamic table. Empty if `bytes` do not start with a whole one.
std::string constant_part(std::string_view bytes, Layout layout);

// Where the kernels of that content go. It is held until the process ends.
std::string machine_code_folder(const Settings& gpu, std::string_view content);

}  // namespace crosswave
