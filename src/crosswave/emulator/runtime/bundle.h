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

Selection select_code_object(const char* bundle);

// The hash that a code object's IR section states, in hexadecimal.
std::string ir_hash(std::string_view code_object);

}  // namespace crosswave
