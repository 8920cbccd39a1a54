// Finds, in a program's offload bundle, the code object that this GPU would load.
#pragma once

#include <string>
#include <string_view>

namespace crosswave {

struct Selection {
  std::string code_object;  // Empty if none fits.
  std::string target;
  std::string all_targets;  // For a message.
};

// Whether it is a bundle, or a bare code object.
bool is_device_code(const char* image);
Selection select_code_object(const char* image);

struct IrSection {
  std::string hash;  // In hexadecimal. Empty if there is no such section.
  bool has_bitcode = false;
};

IrSection find_ir(std::string_view code_object);
bool has_source_lines(std::string_view code_object);

}  // namespace crosswave
