"""Reads a command line in the style of gcc and hipcc, by the roles in tables/compiler_flags.tsv."""

import os
import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from crosswave.build.invocation import Invocation, Phase, Source
from crosswave.build.link import LinkItem
from crosswave.build.option_files import OptionFiles
from crosswave.build.options import (
    LINES_VARIABLE,
    WARP_VARIABLE,
    BuildOptions,
    CodeFormat,
    Ir,
    Language,
    Side,
    parse_warp,
)
from crosswave.build.sources import is_linker_input, language_by_suffix
from crosswave.build.targeting import VERSIONS, choose_targets
from crosswave.cuda.capabilities import best_capability
from crosswave.cuda.level import RELEASE_VARIABLE, parse_release
from crosswave.diagnostics import CrosswaveError
from crosswave.gpus.tables import read_table
from crosswave.toolchain.reporter import Reporter

_LANGUAGES = {language.value: language for language in Language} | {"none": None}
_LEVELS = {"": "1", "g": "1", "fast": "3", "4": "3", "5": "3"} | {
    level: level for level in "0123sz"
}
# Both sides must see the same declarations, but with any OpenMP flag clang would compile kernels
# for OpenMP's own GPU runtime. So the device's pass skips the pragmas, and what only they use.
# Under a later version, omp.h would need them.
_OPENMP_ON_DEVICE = (
    "-D_OPENMP=201511",
    "-Xclang",
    "-Wno-unused",
    "-Xclang",
    "-Wno-unused-parameter",
)


class _Flag(NamedTuple):
    role: str
    words: tuple[str, ...]  # As given.
    value: str


def read_invocation(words: Sequence[str], *, cuda: bool) -> Invocation:
    """With `cuda`, the words come from nvcc's: they are then the host compiler's, by default."""
    flags = list(_classify(words))
    values: dict[str, list[str]] = defaultdict(list)
    for flag in flags:
        values[flag.role].append(flag.value)

    def last(role: str) -> str:
        return values[role][-1] if values[role] else ""

    def is_on(role: str) -> bool:
        return bool(values[role]) and not last(role)  # The value is any `no-`.

    macros = parse_warp(last("warp") or os.environ.get(WARP_VARIABLE)).flags
    macros += [] if cuda else ["-D__HIP_PLATFORM_AMD__"]  # For C files too.
    prefixes = {"define": "-D", "undefine": "-U"}
    macros += [prefixes[flag.role] + flag.value for flag in flags if flag.role in prefixes]
    # Clang warns of other things than nvcc and gcc do, and those must not stop a build.
    warnings = ("warning",) if cuda else ("warning", "strictness")
    host, device = _sides(flags, cuda)
    if "--device-optimize" in values["switch"]:
        device = replace(device, optimization="3")
    version = last("code_object_version")
    if version not in ("", *map(str, VERSIONS)):
        raise CrosswaveError(f"cannot write code object version {version}", hint="give 4 to 6")
    ir = Ir.NONE if values["no_ir"] else Ir.OPTIMISED
    wave, is_jit = 64 * is_on("wave64"), bool(values["jit"])
    code_format = CodeFormat(wave, int(version or 0), is_on("compress"), ir, is_jit)
    names = [name for name in values["target"] if name != "native"]
    options = BuildOptions(
        targets=choose_targets(names, code_format, None, Reporter()),
        code_format=code_format,
        quote_folders=tuple(map(Path, values["quote_folder"])),
        include_folders=tuple(map(Path, values["include_folder"])),
        system_folders=tuple(map(Path, values["system_folder"])),
        preprocessor_flags=tuple(macros),
        pre_includes=tuple(values["pre_include"]),
        standard=last("standard"),
        warning_flags=tuple(flag.words[0] for flag in flags if flag.role in warnings),
        host=host,
        device=device,
        relocatable=is_on("relocatable"),
        capability=best_capability(map(int, values["capability"])),
        release=parse_release(last("release") or os.environ.get(RELEASE_VARIABLE)),
    )
    return Invocation(
        phase=next((p for p in Phase if set(p.value) & set(values["phase"])), Phase.LINK),
        inputs=tuple(_inputs(flags, cuda)),
        options=options,
        switches=frozenset(
            values["switch"] + values["phase"] + ["--verbose"] * len(values["verbose"])
        ),
        output=Path(last("output")) if last("output") not in ("", "-") else None,
        output_folder=Path(last("output_folder")),
        dependency_file=Path(last("dependency_file")) if last("dependency_file") else None,
        dependency_targets=tuple(values["dependency_target"]),
        host_compiler=last("host_compiler"),
        run_arguments=tuple(values["run_argument"]),
    )


@cache
def _rules() -> list[dict[str, str]]:
    return read_table(Path(__file__).with_name("tables") / "compiler_flags.tsv")


def _classify(command_line: Sequence[str]) -> Iterator[_Flag]:
    words, files = deque(command_line), OptionFiles()
    while words:
        word = words.popleft()
        if word.startswith("@"):
            words.extendleft(reversed(files.words(word[1:])))
        elif not word.startswith("-") or word == "-":
            yield from [_Flag("file", (word,), word)] if word else []
        elif (flag := _read_flag(word, words)).role == "preprocessor":
            words.extendleft(reversed(flag.value.split(",")))
        else:
            yield flag


def _read_flag(word: str, rest: deque[str]) -> _Flag:
    for rule in _rules():
        if match := re.fullmatch(rule["pattern"], word, re.DOTALL):
            if rule["role"] == "refuse":
                raise CrosswaveError(f"{word} is not supported", hint=rule["hint"])
            value = match[1] or "" if match.re.groups else ""
            if value or not rule["value"]:
                return _Flag(rule["role"], (word,), value)
            if not rest:
                raise CrosswaveError(f"{word} needs a value")
            value = rest.popleft()
            return _Flag(rule["role"], (word, value), value)
    return _Flag("pass_on", (word,), "")


def _sides(flags: Sequence[_Flag], cuda: bool) -> tuple[Side, Side]:
    """nvcc optimises device code whatever it is told, and host code only on request."""
    host, device = Side("0" if cuda else "3", lines=LINES_VARIABLE in os.environ), Side("3")
    for flag in flags:
        if flag.role == "host_side":
            host = _with(host, _read_flag(flag.value, deque()))
        elif flag.role == "device_side":
            device = _with(device, _read_flag(flag.value, deque()))
        elif flag.role == "openmp":
            host = _with(host, flag._replace(words=("-fopenmp=libomp",)))
            device = _with(device, flag._replace(words=_OPENMP_ON_DEVICE))
        elif flag.role in ("host", "host_and_link"):
            host = _with(host, flag)
        elif flag.role in ("optimization", "debug", "lines", "code_generation", "pass_on"):
            host = _with(host, flag)
            device = device if cuda and flag.role != "pass_on" else _with(device, flag)
    return host, device


def _with(side: Side, flag: _Flag) -> Side:
    if flag.role == "debug":
        is_on = flag.value != "0"
        return replace(side, debug=is_on, lines=side.lines and is_on)
    if flag.role == "lines":
        return replace(side, lines=True)
    if flag.role != "optimization":
        return replace(side, flags=side.flags + flag.words)
    if flag.value not in _LEVELS:
        raise CrosswaveError(f"-O cannot be '{flag.value}'", hint="it takes 0, 1, 2, 3, s or z")
    fast = ("-ffast-math",) if flag.value == "fast" else ()
    return replace(side, optimization=_LEVELS[flag.value], flags=side.flags + fast)


def _inputs(flags: Sequence[_Flag], cuda: bool) -> Iterator[Source | LinkItem]:
    chosen: Language | None = None
    for flag in flags:
        if flag.role == "language":
            if flag.value not in _LANGUAGES:
                hint = "it takes cu, hip, c++ or c"
                raise CrosswaveError(f"-x cannot be '{flag.value}'", hint=hint)
            chosen = _LANGUAGES[flag.value]
        elif flag.role == "file":
            path = Path(flag.value)
            yield path if is_linker_input(path) else Source(path, chosen or _language(path, cuda))
        elif flag.role in ("library", "library_folder"):
            yield flag.words[0][:2] + flag.value
        elif flag.role in ("link", "host_and_link", "verbose") or (cuda and flag.role == "pass_on"):
            yield from flag.words
        elif flag.role == "openmp":
            yield "-lomp"
        elif flag.role == "export_dynamic":
            yield "-rdynamic"  # The spelling that clang knows too.


def _language(path: Path, cuda: bool) -> Language:
    """hipcc takes every kind of C++ file for HIP."""
    language = language_by_suffix(path)
    return language if cuda or language in (Language.C, Language.ASSEMBLY) else Language.HIP
