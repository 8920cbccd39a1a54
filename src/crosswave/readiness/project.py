"""Reads every file of a tree, and gathers the uses of each gap into one finding."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from crosswave.cuda import cccl
from crosswave.cuda.level import Release
from crosswave.diagnostics import CrosswaveError, Diagnostic, Place, Severity
from crosswave.porting.build_files import is_build_file
from crosswave.porting.project.survey import is_source_name, suffix_of
from crosswave.porting.project.tree import Tree, list_tree
from crosswave.porting.project.versions import LARGEST_TEXT
from crosswave.porting.project.workers import map_on_cores
from crosswave.readiness import gaps
from crosswave.readiness.conditions import Compiled, Conditions
from crosswave.readiness.expressions import Macro
from crosswave.readiness.gaps import Gap
from crosswave.readiness.includes import Includes, is_unit
from crosswave.readiness.links import BuildFile, read_build_file
from crosswave.readiness.predefined import predefined
from crosswave.readiness.sources import Reading, as_utf8, read_source

MOST_PLACES = 5

_SEVERITIES: dict[Compiled, Severity] = {
    Compiled.ALWAYS: "error",
    Compiled.MAYBE: "warning",
    Compiled.NEVER: "note",
}
_TOOLKIT_SIGN = "crt/host_config.h"


@dataclass(frozen=True)
class Report:
    """Paths are relative to `root`. `unread` says what was passed over, and why."""

    root: Path
    sources: int
    build_files: int
    findings: list[Diagnostic]
    unread: list[Diagnostic]


class _Found(NamedTuple):
    gap: Gap
    name: str
    place: Place
    compiled: Compiled
    condition: str


def examine_project(
    paths: Sequence[Path], capability: int, release: Release, macros: Mapping[str, Macro]
) -> Report:
    """`macros` are those that the user says the build defines, or does not."""
    tree = list_tree(paths, None)
    wanted = sorted(_wanted(tree))
    gaps.lacking_names(release)  # Read once, before the workers fork.
    read = dict(
        zip(wanted, map_on_cores(lambda path: _read(tree, path, release), wanted), strict=True)
    )
    readings = {path: each for path, each in read.items() if isinstance(each, Reading)}
    builds = {path: each for path, each in read.items() if isinstance(each, BuildFile)}
    unread = [each for each in read.values() if isinstance(each, Diagnostic)]
    if not readings and not unread:
        raise CrosswaveError(
            "there is no C, C++ or CUDA source here",
            hint="name the folder that holds the project",
            place=Place(str(paths[0])),
        )
    found = [*_in_sources(tree, readings, builds, capability, release, macros), *_in_builds(builds)]
    by_gap = defaultdict(list)
    for each in sorted(found, key=lambda f: (-f.compiled, f.place.path, f.place.line, f.name)):
        by_gap[each.gap].append(each)
    findings = [_finding(gap, uses) for gap, uses in by_gap.items()]
    unread += _passed_over(tree, readings, release)
    return Report(tree.root, len(readings), len(builds), findings, unread)


def _wanted(tree: Tree) -> Iterator[str]:
    """Not what CMake wrote, nor hidden folders, nor NVIDIA's headers, which ours replace."""
    toolkits = tuple(p.removesuffix(_TOOLKIT_SIGN) for p in tree.files if p.endswith(_TOOLKIT_SIGN))
    for path in tree.files:
        *folders, _ = path.split("/")
        is_hidden = any(name.startswith(".") or name == "CMakeFiles" for name in folders)
        is_source = is_source_name(path) and suffix_of(path) != ".hip"
        is_wanted = is_source or is_build_file(PurePosixPath(path))
        if is_wanted and not is_hidden and not path.startswith(toolkits):
            yield path


def _read(tree: Tree, path: str, release: Release) -> Reading | BuildFile | Diagnostic:
    try:
        if tree.origin(path).stat().st_size > LARGEST_TEXT:
            return Diagnostic(f"it is larger than {LARGEST_TEXT >> 20} MiB", place=Place(path))
        content = as_utf8(tree.origin(path).read_bytes())
    except OSError as error:
        return Diagnostic(str(error.strerror), place=Place(path))
    if is_source_name(path):
        return read_source(content, release, is_header=not is_unit(path))
    return read_build_file(path, content)


def _passed_over(
    tree: Tree, readings: Mapping[str, Reading], release: Release
) -> Iterator[Diagnostic]:
    for path in sorted(tree.links):
        target = tree.origin(path).resolve() if tree.origin(path).exists() else tree.root
        if not target.is_relative_to(tree.root) and (target.is_dir() or is_source_name(path)):
            yield Diagnostic("it is a link that leads out of the tree", place=Place(path))
    included = (name for each in readings.values() for name, _ in each.outline.includes)
    if not cccl.place(release).is_dir() and any(
        name.startswith(gaps.CCCL_FOLDERS) for name in included
    ):
        yield Diagnostic("the list of CCCL's headers, which 'crosswave doctor --install' fetches")


def _in_sources(
    tree: Tree,
    readings: Mapping[str, Reading],
    builds: Mapping[str, BuildFile],
    capability: int,
    release: Release,
    macros: Mapping[str, Macro],
) -> Iterator[_Found]:
    outlines = {path: reading.outline for path, reading in readings.items()}
    others = {path for path in tree.files | tree.links if not is_source_name(path)}
    includes = Includes({*outlines, *tree.links, *others}, outlines)
    options = {name for build in builds.values() for name in build.macros}

    def side(*, is_device: bool) -> Conditions:
        def settled(name: str) -> Macro | None:
            return macros.get(name) or predefined(name, capability, release, is_device=is_device)

        return Conditions(outlines, includes, options, settled)

    device, host = side(is_device=True), side(is_device=False)

    def either(path: str, branch: int) -> tuple[Compiled, str]:
        return max(device.at(path, branch), host.at(path, branch), key=lambda answer: answer[0])

    owners = defaultdict(list)  # For a name, the files that see each of its declarations.
    for path, reading in readings.items():
        if declared := {name for name, branch in reading.declared if either(path, branch)[0]}:
            scope = includes.compiled_with(path)
            for name in declared:
                owners[name].append(scope)
    for path, reading in readings.items():
        for use in reading.uses:
            is_declared = any(path in scope for scope in owners.get(use.name, ()))
            if is_declared or (use.is_header and includes.is_own(use.name, path)):
                continue
            compiled, condition = (device.at if use.is_only_for_device else either)(
                path, use.branch
            )
            if use.least_capability > capability:
                compiled, condition = Compiled.NEVER, f"a test for sm_{use.least_capability}"
            elif use.depends_on and compiled == Compiled.ALWAYS:
                compiled, condition = Compiled.MAYBE, use.depends_on
            yield _Found(use.gap, use.name, Place(path, use.line), compiled, condition)


def _in_builds(builds: Mapping[str, BuildFile]) -> Iterator[_Found]:
    for path, build in builds.items():
        for name, gap, line, is_sure in build.links:
            state = (Compiled.ALWAYS, "") if is_sure else (Compiled.MAYBE, "the build's options")
            yield _Found(gap, f"-l{name}", Place(path, line), *state)


def _finding(gap: Gap, uses: list[_Found]) -> Diagnostic:
    """The uses come with the surest first."""
    firsts: dict[Place, Diagnostic] = {}
    for use in uses:
        if len(firsts) < MOST_PLACES and use.place not in firsts:
            firsts[use.place] = Diagnostic(
                use.name,
                place=use.place,
                severity=_SEVERITIES[use.compiled],
                details={"condition": use.condition or None},
            )
    details = {
        "uses": len(uses),
        "files": len({use.place.path for use in uses}),
        "uses_by_severity": {
            severity: sum(use.compiled == compiled for use in uses)
            for compiled, severity in _SEVERITIES.items()
        },
        "names": sorted({use.name for use in uses}),
    }
    return Diagnostic(
        gap.message,
        gap.hint,
        uses[0].place,
        code=gap.code,
        severity=_SEVERITIES[uses[0].compiled],
        notes=tuple(firsts.values()),
        details=details,
    )
