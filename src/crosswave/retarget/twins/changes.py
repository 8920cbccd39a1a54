"""What a twin may differ in, and the order in which that is done."""

from typing import NamedTuple

from crosswave.llvm.module import parse
from crosswave.retarget.device_library import DeviceLibrary
from crosswave.retarget.twins.isolating import isolate
from crosswave.retarget.twins.spilling import spill
from crosswave.retarget.twins.turning import turn


class Changes(NamedTuple):
    """It is turned if it has a `block`, and spills its shared memory if it has `odd_bytes`."""

    block: tuple[int, ...]
    odd_bytes: int | None


def twin_of(
    bitcode: bytes, kernel: str, exported: set[str], changes: Changes, library: DeviceLibrary
) -> tuple[bytes, list[str]]:
    """AMDGCN IR, and the variables that it shares with the original."""
    module = parse(bitcode)
    names = isolate(module, kernel, exported)
    if changes.odd_bytes is not None:
        spill(module, module.function(kernel), changes.odd_bytes, library)
    if changes.block:
        turn(module, changes.block)
    return module.bitcode, names
