"""Turns the names after --target into targets, and a format that their runtime can load."""

import difflib
from collections.abc import Iterable
from dataclasses import replace

from crosswave.build.options import CodeFormat
from crosswave.diagnostics import CrosswaveError
from crosswave.gpus.compatibility import Code, Loader, obstacles
from crosswave.gpus.groups import GROUPS, fewest_processors
from crosswave.gpus.models import GPUS, check_supported, usual_device
from crosswave.gpus.processors import PROCESSORS
from crosswave.gpus.products import processor_named
from crosswave.gpus.rocm import CODE_OBJECT_VERSIONS, Rocm
from crosswave.gpus.targets import Target, parse_target
from crosswave.toolchain.reporter import Reporter

VERSIONS = (4, 5, 6)  # Those that clang can write.


def for_runtime(wanted: CodeFormat, rocm: Rocm) -> CodeFormat:
    """Unless a version is wanted, the newest that this release loads."""
    loadable = [version for version in VERSIONS if CODE_OBJECT_VERSIONS[version] <= rocm]
    if not loadable:
        raise CrosswaveError(
            f"ROCm {rocm} loads no code object that clang still writes",
            hint=f"the oldest that can be built for is {CODE_OBJECT_VERSIONS[VERSIONS[0]]}",
        )
    return replace(wanted, version=wanted.version or loadable[-1])


def parse_targets(lists: Iterable[str]) -> tuple[Target, ...]:
    return choose_targets(lists, CodeFormat(), None, Reporter())


def choose_targets(
    lists: Iterable[str], code_format: CodeFormat, rocm: Rocm | None, reporter: Reporter
) -> tuple[Target, ...]:
    """A group leaves out, with a note, the processors that `rocm` does not know."""

    def refusals(target: Target) -> list[str]:
        code = Code(
            target, code_format.version or VERSIONS[-1], compression=code_format.compression
        )
        return obstacles(code, Loader(usual_device(target), rocm))

    targets: list[Target] = []
    for name in (name.strip() for text in lists for name in text.split(",")):
        if (group := GROUPS.get(name.lower())) is None:
            targets += _native() if name.lower() == "native" else [_one_target(name)]
            continue
        known = [p for p in group if not rocm or p.first_rocm <= rocm] or group
        if unknown := [p.name for p in group if p not in known]:
            reporter.note(f"ROCm {rocm} does not know {', '.join(unknown)}; '{name}' omits them")
        for target in map(Target, fewest_processors(known)):
            members = [Target(member) for member in target.processor.members if member in known]
            targets += members if refusals(target) else [target]
    for target in targets:
        if reasons := refusals(target):
            raise CrosswaveError(
                f"no {f'ROCm {rocm} ' if rocm else ''}runtime could load this code for {target}: "
                + "; ".join(reasons),
                hint="name other targets, or change --rocm, --code-object-version or --compress",
            )
    return tuple(dict.fromkeys(targets))


def _one_target(name: str) -> Target:
    target = parse_target(name)
    if target is None and (processor := processor_named(name)):
        target = Target(processor)
    if target is None:
        close = difflib.get_close_matches(name.lower(), [*GPUS, *PROCESSORS, *GROUPS], n=1)
        guess = f"did you mean {close[0]}? " if close else ""
        raise CrosswaveError(
            f"'{name}' is neither a known GPU nor a target ID",
            hint=f"{guess}'crosswave gpus' lists names; IDs look like gfx90a:xnack-, "
            "and families like rdna3, cdna or all",
        )
    check_supported(target)
    return target


def _native() -> list[Target]:
    from crosswave.devices.kfd import kfd_gpus

    present = kfd_gpus()
    if unknown := [gpu for gpu in present if not gpu.target]:
        raise CrosswaveError(f"cannot build for {unknown[0].name}: {unknown[0].obstacle}")
    if not present:
        raise CrosswaveError(
            "'native' means this machine's AMD GPUs, and none was found",
            hint="name a GPU, such as --target rx7900xtx, or build for all",
        )
    return [gpu.target for gpu in present if gpu.target]
