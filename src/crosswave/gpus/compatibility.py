"""Which device, under which runtime, can load which code."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from crosswave.gpus.rocm import (
    CODE_OBJECT_VERSIONS,
    COMPRESSED_GENERIC,
    COMPRESSION_VERSIONS,
    Rocm,
)
from crosswave.gpus.targets import Target

_GENERIC_VERSION = 1  # Every processor so far joined its family at this version.


class Abi(IntEnum):
    """The loader that a code object was made for, by the number in its ELF header."""

    NONE = 0
    HSA = 64
    PAL = 65
    MESA = 66


@dataclass(frozen=True)
class Code:
    """What a loader asks of a code object. `compression` is its bundle's version, or 0 if plain."""

    target: Target
    version: int
    abi: Abi = Abi.HSA
    compression: int = 0
    generic_version: int = _GENERIC_VERSION


@dataclass(frozen=True)
class Loader:
    """A device and its runtime. With no `rocm`, the newest."""

    device: Target
    rocm: Rocm | None = None
    abi: Abi = Abi.HSA


def oldest_rocm(code: Code) -> Rocm:
    """The first release that loads the code. `ANY_ROCM` if none is too old."""
    return max(rocm for rocm, _ in _needs(code))


def obstacles(code: Code, loader: Loader) -> list[str]:
    """Why the loader refuses the code. Empty if it loads."""
    found = list(_mismatches(code, loader.device))
    if code.abi != loader.abi:
        found.append(f"it is for the {code.abi.name} loader, not for {loader.abi.name}")
    elif code.abi == Abi.HSA and code.version not in CODE_OBJECT_VERSIONS:
        found.append(f"code object version {code.version} is unknown")
    elif code.abi == Abi.HSA and code.target.processor.is_generic and code.version < 6:
        found.append("a generic target needs code object version 6")
    if loader.rocm:
        processor = loader.device.processor
        needs = {*_needs(code), (processor.first_rocm, processor.name)}
        found += [f"{what} needs ROCm {rocm}" for rocm, what in sorted(needs) if rocm > loader.rocm]
    return found


def _mismatches(code: Code, device: Target) -> Iterator[str]:
    processor = code.target.processor
    if processor.name not in (device.processor.name, device.processor.generic):
        yield f"it is for {processor.name}, not for {device.processor.name}"
        return
    if processor.is_generic and code.generic_version < _GENERIC_VERSION:
        yield "its generic version is 0, which no processor loads"
    settings = dict(device.switches)
    for feature, sign in code.target.switches:
        if feature not in settings:
            yield f"it needs {feature}{sign}, and the device's ID does not give {feature}"
        elif settings[feature] != sign:
            yield f"it needs {feature}{sign}, and the device has {feature}{settings[feature]}"


def _needs(code: Code) -> Iterator[tuple[Rocm, str]]:
    processor = code.target.processor
    yield processor.first_rocm, processor.name
    if code.abi == Abi.HSA and code.version in CODE_OBJECT_VERSIONS:
        yield CODE_OBJECT_VERSIONS[code.version], f"code object version {code.version}"
    if code.compression:
        yield COMPRESSION_VERSIONS[code.compression], f"compression version {code.compression}"
        if processor.is_generic:
            yield COMPRESSED_GENERIC, "generic code in a compressed bundle"
