// Copies and fills, in up to three dimensions.
#pragma once

#include "operation.h"

namespace crosswave {

Copy linear_copy(void* target, const void* source, size_t size, hipMemcpyKind kind);

hipError_t check(const Copy& copy);
hipError_t check(const Fill& fill);
void perform(const Copy& copy);
void perform(const Fill& fill);

}  // namespace crosswave
