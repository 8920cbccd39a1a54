"""What compiled kernels and the runtime agree on. device/kernel_abi.h is the other side."""

import hashlib
from enum import IntEnum


class Context(IntEnum):
    """Byte offsets in `WaveContext`. From BLOCK_X to HAS_WRITTEN they hold 32 bits."""

    ARGUMENTS = 0
    IMPLICIT_ARGUMENTS = 8
    DISPATCH_PACKET = 16
    MODULE_DATA = 24
    SHARED_BASE = 32
    PRIVATE_BASE = 40
    BLOCK_X = 48
    BLOCK_Y = 52
    BLOCK_Z = 56
    SIZE_X = 60
    SIZE_Y = 64
    SIZE_Z = 68
    BLOCK_THREADS = 72
    FIRST_THREAD = 76
    PRIVATE_BYTES = 80
    HAS_WRITTEN = 84
    OWN_STACK = 88
    NEXT_STACK = 96
    GRID_THREADS = 104
    CACHE_BYTES = 112
    LAST_POLL = 120

    @property
    def type(self) -> str:
        return "i32" if Context.BLOCK_X <= self <= Context.HAS_WRITTEN else "i64"


class Stop(IntEnum):
    """Why a kernel calls `crosswave_stop`."""

    TRAP = 0
    UNREACHABLE = 1
    BAD_CALL = 2
    PARTIAL_WAVE = 3
    UNKNOWN_INSTRUCTION = 4
    WILD_JUMP = 5


WRITABLE_SHARED_BYTES = 1 << 20
# The upper halves of the flat addresses by which machine code reaches shared and private memory.
SHARED_APERTURE, PRIVATE_APERTURE = 0x10000, 0x20000
ENTRY_SYMBOL = "crosswave_kernel_entry"
TRAITS_SYMBOL = "crosswave_kernel_traits"


def function_address(name: str) -> int:
    """A device function's address is a token made from its name; calls compare it."""
    return 1 << 56 | int.from_bytes(hashlib.sha256(name.encode()).digest()[:6]) << 4
