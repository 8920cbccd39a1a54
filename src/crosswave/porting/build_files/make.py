"""Ports a Makefile, statement by statement.

`-G` or `-dc` means something else to another program, so options are converted only where they
reach nvcc: in its commands, and in the variables that those name, directly or through others.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from crosswave.porting.build_files import options, toolkit
from crosswave.porting.build_files.changes import Changes, Word, reachable
from crosswave.porting.build_files.make_pruning import remove_statements
from crosswave.porting.build_files.make_syntax import (
    ASSIGNMENT,
    CONDITIONAL,
    LINE,
    REFERENCE,
    RULE,
    split_words,
    without_comment,
)
from crosswave.porting.build_files.make_words import (
    NVCC,
    Context,
    Statement,
    flowing_names,
    is_compiler_name,
)

# These come from the environment too, where they would go on naming CUDA.
_ROOTS = re.compile(r"CUDA(?<![\w.-]CUDA)(?=_(?:PATH|HOME|ROOT)(?![\w.-]))")
_OF_INTEREST = re.compile(
    rf"(?i:cuda|nvcc)|-l|-std=|-Werror|lib(?:cu|n)|-[DU]_|{toolkit.TOOL_NAMES}"
)
_HIPCC = re.compile(r"(?<![\w.-])hipcc(?![\w.-])")
_COMPARED = re.compile(r"""(?<=[(,"' ])nvcc(?=[),"'])""")


class _Line(NamedTuple):
    """What can be told of a line by itself."""

    code: str  # Without its comment.
    name: str  # Of the variable that it sets.
    references: tuple[str, ...]
    flowing: tuple[str, ...]
    names_nvcc: bool
    has_nvcc_options: bool
    of_interest: bool
    is_rule: bool


@lru_cache(maxsize=4096)  # A project's Makefiles are largely copies of each other.
def _read(line: str) -> _Line:
    code = without_comment(line).rstrip("\r\n")
    assignment = ASSIGNMENT.match(code)
    name = assignment[1] if assignment else ""
    words = split_words(Word(0, code[assignment.end() if assignment else 0 :]))
    return _Line(
        code,
        name,
        tuple(REFERENCE.findall(code)),
        tuple(flowing_names(code)),
        any(NVCC.fullmatch(word.text) or _finds_nvcc(word.text) for word in words),
        options.holds_nvcc_options(name, code),
        bool(_OF_INTEREST.search(code)),
        not assignment and not CONDITIONAL.match(code) and bool(RULE.match(code)),
    )


def _finds_nvcc(text: str) -> bool:
    return bool(re.fullmatch(r"\$\(shell (?:which|command -v) nvcc[^|]*\)", text))


def port_makefile(changes: Changes) -> None:
    texts = LINE.findall(changes.text)
    lines = list(map(_read, texts))
    starts = [0, *accumulate(map(len, texts))]
    if "hipcc" in changes.text and _has_hip_build(lines, starts, changes):
        return
    compilers = _compilers(lines)
    for_nvcc = _flag_variables(lines, compilers)
    ported = _port_statements(lines, Context(compilers, relocatable=False), for_nvcc)
    # After a device link of its own, a link is an ordinary one.
    added = "".join(found.added() for found, _ in ported.values())
    if "-fgpu-rdc" in added and "--emit-static-lib" not in added:
        ported = _port_statements(lines, Context(compilers, relocatable=True), for_nvcc)
    for index, (found, _) in ported.items():
        changes.adopt(found, starts[index])
    emptied = [index for index, (_, goes) in ported.items() if goes]
    remove_statements(emptied, texts, starts, changes)
    if options.INEXACT.search(changes.text):
        _remark_on_host_flags(lines, starts, compilers, changes)
    for root in _ROOTS.finditer(changes.text):
        index = bisect_right(starts, root.start()) - 1
        if root.start() < starts[index] + len(lines[index].code):
            changes.replace(*root.span(), "ROCM")


def _port_statements(
    lines: list[_Line], context: Context, for_nvcc: set[str]
) -> dict[int, tuple[Changes, bool]]:
    ported, rule = {}, ""
    for index, line in enumerate(lines):
        is_recipe = bool(rule) and line.code.startswith("\t")
        if line.is_rule or (line.name and not is_recipe):
            rule = line.code if line.is_rule else ""
        reaches_nvcc = line.name in for_nvcc or line.has_nvcc_options
        if reaches_nvcc or line.of_interest or not context.compilers.isdisjoint(line.references):
            here = context._replace(rule=rule) if is_recipe else context
            ported[index] = _port_statement(line.code, here, reaches_nvcc)
    return ported


@lru_cache(maxsize=4096)
def _port_statement(code: str, context: Context, for_nvcc: bool) -> tuple[Changes, bool]:
    """Also returns whether nothing is left of it."""
    changes, whole = Changes(code), Word(0, code)
    statement = Statement(changes, context)
    if context.rule or (code.startswith("\t") and not ASSIGNMENT.match(code)):
        statement.commands(whole)
    elif CONDITIONAL.match(code):
        for compared in _COMPARED.finditer(code):
            changes.replace(*compared.span(), "hipcc")
        statement.calls(whole)
    elif _read(code).is_rule:
        recipe = code.find(";")
        statement.commands(whole.part(recipe + 1 if recipe >= 0 else len(code)))
    else:
        return changes, statement.assignment(whole, for_nvcc)
    return changes, False


def _remark_on_host_flags(
    lines: list[_Line], starts: list[int], compilers: frozenset[str], changes: Changes
) -> None:
    """A variable behind -Xcompiler cannot be changed, since gcc may read it too."""
    names: set[str] = set()
    parts: dict[str, list[str]] = defaultdict(list)
    for line in lines:
        parts[line.name] += line.references
        if line.has_nvcc_options or not compilers.isdisjoint(line.references):
            names.update(line.references)
    names = reachable(names, parts)
    for line, start in zip(lines, starts, strict=False):
        found = options.INEXACT.search(line.code)
        if found and line.name in names and not options.DISTINCT.search(line.code):
            options.remark_on_inexact(Word(start + found.start(), found[0]), changes)


def _has_hip_build(lines: list[_Line], starts: list[int], changes: Changes) -> bool:
    if not any(_HIPCC.search(line.code) for line in lines):
        return False
    for line, start in zip(lines, starts, strict=False):
        if line.names_nvcc:
            toolkit.remark_on_own_hip(Word(start, line.code), changes)
    return True


def _compilers(lines: Iterable[_Line]) -> frozenset[str]:
    names: set[str] = set()
    aliases = defaultdict(list)
    for line in lines:
        names.update(filter(is_compiler_name, line.references))
        if line.name and line.names_nvcc:
            names.add(line.name)
        elif line.name and line.references and "$(shell" not in line.code:
            aliases[line.references[0]].append(line.name)
    return frozenset(reachable(names, aliases))


def _flag_variables(lines: Iterable[_Line], compilers: frozenset[str]) -> set[str]:
    names: set[str] = set(compilers)
    parts: dict[str, list[str]] = defaultdict(list)
    for line in lines:
        if line.name and line.flowing:
            parts[line.name] += line.flowing
        if line.name and line.has_nvcc_options:
            names.add(line.name)
        elif line.names_nvcc or not compilers.isdisjoint(line.references):
            names.update(line.flowing)
    return reachable(names, parts)
