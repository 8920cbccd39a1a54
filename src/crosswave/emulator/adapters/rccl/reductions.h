// NCCL's types of element, and its arithmetic on them.
#pragma once

#include <rccl/rccl.h>

#include <cstdint>
#include <vector>

namespace adapter {

// Beside NCCL's fixed reductions: the sum of each rank's values times its own factor.
constexpr int kSumOfMultiples = ncclNumOps;

size_t element_bytes(ncclDataType_t type);
const char* type_name(ncclDataType_t type);
const char* reduction_name(int reduction);

// `parts` has `count` elements from each rank in turn, and a factor starts with an element.
void reduce(ncclDataType_t type, int reduction, const char* parts,
            const std::vector<uint64_t>& factors, size_t count, char* result);

}  // namespace adapter
