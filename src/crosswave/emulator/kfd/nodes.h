// The driver's files: /dev/kfd, and a render node for each GPU.
#pragma once

#include <optional>

namespace crosswave::kfd {

constexpr int kComputeNode = -1;  // In place of a device.

int open_node(int device, int flags);
// The device whose node that descriptor is.
std::optional<int> node_of(int file);
bool is_in_use();

// Gives zero or an errno.
int answer_request(unsigned long number, void* argument);

}  // namespace crosswave::kfd
