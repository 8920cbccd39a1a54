// Single instructions for bytes, halves and address spaces.
#define CW_WITHOUT_HIP
#include "export.h"

#include <crosswave/amdgcn/halves.h>
#include <crosswave/amdgcn/integers.h>
#include <crosswave/amdgcn/minifloat.h>
#include <crosswave/amdgcn/spaces.h>

// What a table of virtual functions has in the place of one that cannot be called.
CW_EXPORT void __cxa_pure_virtual() { __builtin_trap(); }
CW_EXPORT void __cxa_deleted_virtual() { __builtin_trap(); }
