"""A file's code by target: choosing some, and saying what can load it."""

from collections.abc import Sequence
from dataclasses import dataclass

from crosswave.binary.device_code import DeviceCode
from crosswave.binary.kernels import count_kernels
from crosswave.diagnostics import CrosswaveError
from crosswave.gpus.compatibility import Loader, obstacles, oldest_rocm
from crosswave.gpus.groups import GROUPS
from crosswave.gpus.models import GPUS, find_gpu
from crosswave.gpus.products import processor_named
from crosswave.gpus.rocm import Rocm
from crosswave.gpus.targets import Target, parse_target


@dataclass(frozen=True)
class Reach:
    """What loads a code object. `rocm` is the oldest release, or None if ROCm is not its loader."""

    gpus: list[str]
    processors: list[str]
    rocm: Rocm | None


@dataclass(frozen=True)
class Group:
    """Code that is alike to a loader. A library has one piece of it for each source file."""

    codes: list[DeviceCode]
    kernel_count: int
    reach: Reach


def reach(code: DeviceCode) -> Reach:
    needs = code.for_loader
    if needs is None or not code.linked:
        return Reach([], [], None)
    loaders = {name: Loader(gpu.device_id, abi=needs.abi) for name, gpu in GPUS.items()}
    gpus = [name for name, loader in loaders.items() if not obstacles(needs, loader)]
    processors = [member.name for member in needs.target.processor.members]
    return Reach(gpus, processors, oldest_rocm(needs) if code.os_abi == "hsa" else None)


def group_by_target(codes: Sequence[DeviceCode]) -> list[Group]:
    alike: dict[object, list[DeviceCode]] = {}
    for code in codes:
        alike.setdefault((code.kind, code.target, code.linked, code.for_loader), []).append(code)
    # In the file's order, which is the cheap one for compressed bundles.
    counts = {id(c): count_kernels(c.region) if c.kind == "code-object" else 0 for c in codes}
    return [
        Group(members, sum(counts[id(code)] for code in members), reach(members[0]))
        for members in alike.values()
    ]


def for_targets(codes: Sequence[DeviceCode], wanted: Sequence[str]) -> list[DeviceCode]:
    """Each of `wanted` is a target ID, a family or a GPU's name. With none, all the code."""
    present = list(dict.fromkeys(code.target for code in codes))
    chosen = {target for text in wanted for target in _matches(text, present)}
    return [code for code in codes if code.target in chosen or not wanted]


def _matches(text: str, present: list[str]) -> list[str]:
    if text in present:
        return [text]
    if found := [target for device in _devices(text) for target in _agreeing(device, present)]:
        return found
    raise CrosswaveError(
        f"there is no code for {text}",
        hint=f"the file has {', '.join(filter(None, present)) or 'no target IDs'}",
    )


def _devices(text: str) -> list[Target]:
    if family := GROUPS.get(text.lower()):
        return [Target(processor) for processor in family]
    try:
        gpu = find_gpu(text)
    except CrosswaveError:
        if processor := processor_named(text):  # A card that the emulator has no model of.
            return [Target(processor)]
        raise
    return [gpu.device_id if gpu.name in GPUS else gpu.target]


def _agreeing(asked: Target, present: list[str]) -> list[str]:
    """The processor's own code, or else its generic family's."""
    for processor in (asked.processor.name, asked.processor.generic):
        same = [target for target in present if target and target.partition(":")[0] == processor]
        if found := [target for target in same if _agree(parse_target(target), asked)]:
            return found
    return []


def _agree(target: Target | None, asked: Target) -> bool:
    settings = dict(asked.features)
    return target is not None and all(settings.get(key, on) == on for key, on in target.features)
