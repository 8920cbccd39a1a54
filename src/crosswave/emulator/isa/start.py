"""What a wave's registers hold as its kernel starts.

Source: LLVM's AMDGPU user guide, "Initial Kernel Execution State".
"""

import struct

from crosswave.binary.kernels import Kernel
from crosswave.emulator.compiler.abi import PRIVATE_APERTURE, SHARED_APERTURE, Context
from crosswave.emulator.compiler.builder import const
from crosswave.emulator.compiler.lower.memory import private
from crosswave.emulator.compiler.scalar import Op
from crosswave.emulator.isa.image import Descriptor
from crosswave.emulator.isa.masks import FALSE, TRUE
from crosswave.emulator.isa.semantics.scalar_memory import load_scalars
from crosswave.emulator.isa.semantics.vector_memory import SCRATCH_RESOURCE
from crosswave.emulator.isa.values import ZERO
from crosswave.emulator.isa.wave import ENTRY, EXEC, INDEXING, MODE, SCC, TARGET, Wave

_PRELOAD_PROLOGUE_BYTES = 256  # Firmware that preloads arguments skips the code that loads them.
_DYNAMIC_STACK_BYTES = (128 << 10) + 64  # The most that HIP allows, and not a power of two.
_QUEUE = struct.pack("64xII184x", SHARED_APERTURE, PRIVATE_APERTURE)  # An amd_queue_t.
_PACKS_THREAD_INDEX = ("CDNA2", "CDNA3", "CDNA4", "RDNA3", "RDNA3.5", "RDNA4")
_BLOCK_INDEX = (Context.BLOCK_X, Context.BLOCK_Y, Context.BLOCK_Z)


def entry_address(descriptor: Descriptor) -> int:
    return descriptor.entry + _PRELOAD_PROLOGUE_BYTES * bool(descriptor.preload & 0x7F)


def start_wave(w: Wave, kernel: Kernel, descriptor: Descriptor) -> None:
    mode = descriptor.first >> 12 & 0xFF | (descriptor.first >> 21 & 1) << 8
    mode |= (descriptor.first >> 23 & 1) << 9
    w.registers = {MODE: const("i32", mode), TARGET: const("i64", 0), SCC: FALSE}
    w.registers |= dict.fromkeys((INDEXING, ENTRY), ZERO)
    w.known_arguments = _known_arguments(w, kernel)
    w.scratch = _scratch(w, descriptor)

    given = _user_registers(w, descriptor)
    given = [*given, *[ZERO] * 32][: descriptor.second >> 1 & 31]
    blocks = [w.context(field) for field in _BLOCK_INDEX]
    wave = w.lane_of(w.binary("udiv", w.thread(), w.request.wave_size), ZERO)
    if w.generation >= 12:
        w.registers |= {"ttmp9": blocks[0], "ttmp8": w.binary("shl", wave, 25)}
        w.registers["ttmp7"] = w.binary("or", blocks[1], w.binary("shl", blocks[2], 16))
    else:
        given += [block for n, block in enumerate(blocks) if descriptor.second >> 7 + n & 1]
    w.registers |= {f"s{n}": value for n, value in enumerate(given)}

    indices = [w.thread_index(axis) for axis in range((descriptor.second >> 11 & 3) % 3 + 1)]
    if w.request.processor.architecture in _PACKS_THREAD_INDEX:
        for axis, index in enumerate(indices[1:], 1):
            indices[0] = w.add(indices[0], w.binary("shl", index, 10 * axis))
        del indices[1:]
    w.registers |= {f"v{n}": index for n, index in enumerate(indices)}

    threads = w.request.block.threads
    is_whole = threads and threads == w.request.lanes
    exists = w.compare("ult", w.thread(), threads or w.context(Context.BLOCK_THREADS))
    w.write(EXEC, w.mask_of(TRUE if is_whole else exists))


def _user_registers(w: Wave, descriptor: Descriptor) -> list[Op]:
    arguments = w.context(Context.ARGUMENTS)
    kinds = (
        [const("i32", word) for word in SCRATCH_RESOURCE],
        w.halves(w.context(Context.DISPATCH_PACKET)),
        w.halves(w.constant_data("queue", _QUEUE)),
        w.halves(arguments),
        [ZERO, ZERO],  # The dispatch's number.
        [ZERO, ZERO],  # The base of flat scratch.
        [const("i32", descriptor.private_bytes)],
    )
    given = [
        value for n, kind in enumerate(kinds) if descriptor.properties >> n & 1 for value in kind
    ]
    first, count = divmod(descriptor.preload, 1 << 7)
    return [*given, *load_scalars(w, w.offset(arguments, 4 * first), count)]


def _known_arguments(w: Wave, kernel: Kernel) -> dict[int, int]:
    sizes = dict(zip("xyz", w.request.block.sizes, strict=True))
    values = {f"hidden_group_size_{axis}": size for axis, size in sizes.items() if size}
    values |= {f"hidden_remainder_{axis}": 0 for axis, size in sizes.items() if size}
    return {
        argument.offset + n: values[argument.kind] >> 8 * n & 0xFF
        for argument in kernel.arguments
        if argument.kind in values
        for n in range(min(argument.size, 2))
    }


def _scratch(w: Wave, descriptor: Descriptor) -> Op | None:
    if descriptor.has_dynamic_stack:
        stride, lanes = descriptor.private_bytes + _DYNAMIC_STACK_BYTES, w.request.wave_size
        w.program.scratch_bytes = stride * lanes
        return w.table("i32", range(0, stride * lanes, stride))
    return private(w, descriptor.private_bytes, 16) if descriptor.private_bytes else None
