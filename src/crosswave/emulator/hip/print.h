// printf in kernels. From IR, the format and then each argument come in separate calls.
#pragma once

#include <cstdint>
#include <span>

namespace crosswave {

// As hostcall sends it: a word that chooses the stream, the format, and then the arguments.
int64_t print_packed(std::span<const uint64_t> words);

}  // namespace crosswave
