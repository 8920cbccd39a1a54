"""Works out each source's context from the includes that join the tree's files."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from crosswave.porting.context import Context
from crosswave.porting.headers import our_header
from crosswave.porting.project.resolve import Resolver
from crosswave.porting.project.survey import (
    UNIT_SUFFIXES,
    Survey,
    is_source_name,
    suffix_of,
    survey,
)
from crosswave.porting.project.tree import Tree
from crosswave.porting.project.workers import map_on_cores
from crosswave.porting.support import SUPPORT_ROOT, is_support
from crosswave.porting.vocabulary import Vocabulary, header_key


@dataclass(frozen=True)
class Plan:
    """`reaches` has, for each source, the file that each of its includes means."""

    tree: Tree
    vocabulary: Vocabulary
    native_warp: bool
    surveys: Mapping[str, Survey]
    reaches: Mapping[str, Mapping[str, str]]
    cuda: frozenset[str]
    included: frozenset[str]
    read_as_c: frozenset[str]
    traits: frozenset[str]
    own_names: frozenset[bytes]

    def context(self, path: str, *, has_support: bool) -> Context:
        folder = posixpath.dirname(f"/{path}")
        own_headers = {
            name: posixpath.relpath(f"/{target}", folder) if target in self.tree.origins else name
            for name, target in self.reaches[path].items()
        }
        return Context(
            self.vocabulary,
            is_cuda=path in self.cuda,
            is_unit=self._is_unit(path),
            support=support_from(path) if has_support else None,
            native_warp=self.native_warp,
            traits=self.traits | {"c"} if path in self.read_as_c else self.traits,
            own_names=self.own_names,
            own_headers=own_headers,
        )

    def _is_unit(self, path: str) -> bool:
        found, suffix = self.surveys[path], suffix_of(self.tree.origin(path).name)
        if suffix == ".cu":
            return True
        if found.tests_compiler:
            return False
        if suffix in UNIT_SUFFIXES:
            return found.has_kernels
        # A library's header, which only its users include.
        return found.has_device_code and path not in self.included


def support_from(path: str) -> str:
    way = posixpath.relpath(f"/{SUPPORT_ROOT}", posixpath.dirname(f"/{path}"))
    return "" if way == "." else f"{way}/"


def make_plan(
    tree: Tree, include_folders: Sequence[Path], vocabulary: Vocabulary, *, native_warp: bool
) -> Plan:
    resolver = Resolver(tree, include_folders, vocabulary)
    surveys: dict[str, Survey] = {}
    reaches: dict[str, dict[str, str]] = {}
    waiting = sorted(path for path in tree.files if is_source_name(path) and not is_support(path))
    while waiting:
        found = map_on_cores(lambda path: survey(tree.origin(path), vocabulary), waiting)
        surveys.update(zip(waiting, found, strict=True))
        for path in waiting:
            includes = (include for include in surveys[path].includes if not our_header(include[0]))
            targets = ((name, resolver.resolve(path, name, quoted)) for name, quoted in includes)
            reaches[path] = {
                name: target for name, target in targets if target and not is_support(target)
            }
        waiting = sorted({t for path in waiting for t in reaches[path].values()} - surveys.keys())

    downward = {path: list(targets.values()) for path, targets in reaches.items()}
    cuda = _cuda_files(tree, surveys, reaches, downward, vocabulary)
    c_files = (path for path in surveys if tree.origin(path).suffix == ".c")
    return Plan(
        tree,
        vocabulary,
        native_warp,
        surveys,
        reaches,
        cuda,
        included=frozenset(target for targets in downward.values() for target in targets),
        read_as_c=frozenset(_spread(c_files, downward, set(), set())),
        traits=frozenset(trait for path in cuda for trait in surveys[path].traits),
        own_names=frozenset(name for found in surveys.values() for name in found.own_names),
    )


def _cuda_files(
    tree: Tree,
    surveys: Mapping[str, Survey],
    reaches: Mapping[str, Mapping[str, str]],
    downward: Mapping[str, list[str]],
    vocabulary: Vocabulary,
) -> frozenset[str]:
    """Those that are compiled together with CUDA. What is HIP already must keep its meaning."""
    seeds, likely, hip = set(), set(), set()
    for path, found in surveys.items():
        others = [header_key(name) for name, _ in found.includes if name not in reaches[path]]
        suffix = suffix_of(tree.origin(path).name)
        if found.has_api_names or any(key in vocabulary.headers for key in others):
            seeds.add(path)
        elif found.includes_hip or found.includes_ours or suffix == ".hip":
            hip.add(path)
        elif found.has_device_code or suffix == ".cu" or "thrust/" in " ".join(others):
            likely.add(path)
    upward = defaultdict(list)
    for path, targets in downward.items():
        for target in targets:
            upward[target].append(path)
    # A file that includes HIP through a header is HIP too, unless it shows otherwise.
    with_hip = set(_spread(_spread(hip, upward, set(), seeds), downward, set(), seeds))
    seeds |= likely - with_hip

    includers: set[str] = set()
    cuda: set[str] = set()
    while seeds:
        reached = _spread(_spread(seeds, upward, includers, hip), downward, cuda, hip)
        # If a header's `float4` is renamed, so must that of every file which includes it.
        seeds = {path for path in reached if surveys[path].has_renames} - includers
    return frozenset(cuda)


def _spread(
    starts: Iterable[str], edges: Mapping[str, list[str]], seen: set[str], barred: set[str]
) -> list[str]:
    """Adds to `seen` all that can be reached, and returns what was new."""
    new, waiting = [], list(starts)
    while waiting:
        path = waiting.pop()
        if path not in seen and path not in barred:
            seen.add(path)
            new.append(path)
            waiting += edges.get(path, ())
    return new
