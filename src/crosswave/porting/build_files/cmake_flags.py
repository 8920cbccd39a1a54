"""Ports compiler flags in CMake's arguments, where quotes, lists and generator expressions mix."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from crosswave.porting.build_files import options
from crosswave.porting.build_files.changes import Changes, Word
from crosswave.porting.build_files.cmake_syntax import COMMENT, MAX_NESTING

# A generator expression that is no condition is part of a word, as is text in escaped quotes.
_EXPRESSION = r"\$<(?:[^<>]|<(?:[^<>]|<(?:[^<>]|<[^<>]*+>)*+>)*+>)*+>"
_TOKEN = re.compile(
    rf"""(?P<open>\$<{_EXPRESSION}:|\$<(?:BUILD_INTERFACE|DEVICE_LINK):)|(?P<quote>")|(?P<close>>)"""
    rf"""|SHELL:|(?:\\"[^"]*+"|'[^'"]*+'|\\.|(?!\$<\$<){_EXPRESSION}|[^\s;">$]|\$(?!<\$<))++""",
    re.DOTALL | re.ASCII,
)
_COMMENT = re.compile(COMMENT, re.DOTALL)
_FOR_CUDA = re.compile(r"(?:LANGUAGE|LANG_AND_ID):[\w,]*CUDA|CUDA_COMPILER_ID")
_REFERENCE = re.compile(r"\$\{(\w+)\}")


@dataclass
class _Group:
    """Quoted text, or what a generator expression guards."""

    start: int
    is_quoted: bool
    for_nvcc: bool
    separator: str
    end: int = 0
    items: "list[Word | _Group]" = field(default_factory=list)


def _parse(span: Word, for_nvcc: bool, is_string: bool) -> _Group:
    stack = [_Group(span.start, False, for_nvcc, " ", span.end)]
    position = 0
    while token := _TOKEN.search(span.text, position):
        inner, position = stack[-1], token.end()
        start, quoted = span.start + token.start(), any(group.is_quoted for group in stack)
        if not quoted and (comment := _COMMENT.match(span.text, token.start())):
            position = comment.end()
        elif token["quote" if inner.is_quoted else "close"] and len(stack) > 1:
            stack.pop().end = start + 1
        elif (token["quote"] or token["open"]) and len(stack) < MAX_NESTING:
            inherits = inner.for_nvcc and not token[0].startswith("$<$<COMPILE_LANG")
            for_cuda = inherits or bool(_FOR_CUDA.search(token[0]))
            group = _Group(start, bool(token["quote"]), for_cuda, " " if is_string else ";")
            inner.items.append(group)
            stack.append(group)
        elif token[0] == "SHELL:":
            inner.separator = " "
        else:
            inner.items.append(Word(start, token[0]))
    return stack[0]


def _leaves(group: _Group) -> Iterator[tuple[Word, _Group]]:
    for item in group.items:
        if isinstance(item, Word):
            yield item, group
        else:
            yield from _leaves(item)


def variables_for_nvcc(span: Word, for_nvcc: bool) -> Iterator[str]:
    """Those whose values reach nvcc as its own options."""
    previous = ""
    for word, group in _leaves(_parse(span, for_nvcc, False)):
        if group.for_nvcc and previous not in ("-Xcompiler", "--compiler-options"):
            yield from _REFERENCE.findall(word.text) if word.text.startswith("$") else ()
        previous = word.text


def port_flags(
    span: Word, changes: Changes, *, for_nvcc: bool, is_string: bool
) -> list[str] | None:
    """Returns the words that stay, if any went. A string's flags are separated by spaces."""
    whole = _parse(span, for_nvcc, is_string)
    leaves = list(_leaves(whole))
    gone: set[Word] = set()
    taken = 0
    for index, (word, group) in enumerate(leaves):
        if index < taken or not word.text.startswith("-"):
            continue
        pair = [leaf for leaf, _ in leaves[index : index + 2]]
        if group.for_nvcc and (translation := options.translate(pair, changes)):
            taken = index + translation.taken
            last, home = leaves[taken - 1]
            gone.update(pair[: translation.taken - bool(translation.text)])
            if translation.text:
                changes.rewrite(last, translation.text.replace(" ", _separator(home, changes.text)))
            if translation.text and home is not group and home.is_quoted:
                # nvcc split this argument at its spaces, and clang does not.
                for left, right in pairwise(home.items):
                    changes.replace(left.end, right.start, home.separator)
        else:
            options.port_common_flag(word, changes, _separator(group, changes.text))
    if not gone:
        return None
    _remove(whole, gone, changes, outermost=True)
    return [word.text for word, _ in leaves if word not in gone]


def _separator(group: _Group, text: str) -> str:
    if group.is_quoted and len(group.items) > 1 and text[group.items[1].start - 1] == " ":
        return " "
    return group.separator


def _remove(group: _Group, gone: set[Word], changes: Changes, outermost: bool = False) -> bool:
    """Returns whether all of the group goes, which is then left to the group around it."""
    going = [
        item in gone if isinstance(item, Word) else _remove(item, gone, changes)
        for item in group.items
    ]
    if going and all(going) and group.end and not outermost:
        return True
    follows_kept = False
    for item, goes in zip(group.items, going, strict=True):
        if not goes:
            follows_kept = True
        elif follows_kept and changes.text[item.start - 1] == ";":
            changes.replace(item.start - 1, item.end, "")
        elif changes.text.startswith(";", item.end):
            changes.replace(item.start, item.end + 1, "")
        else:
            changes.remove(item.start, item.end)
    return False
