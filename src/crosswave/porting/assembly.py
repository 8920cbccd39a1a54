"""Inline PTX in ported source: its translation, under a comment that says what it was."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from crosswave.porting.edits import Edit, Remark
from crosswave.porting.ptx import rewrite
from crosswave.porting.ptx.statements import KEYWORDS, Statement, find_statements
from crosswave.porting.ptx.templates import string_value
from crosswave.porting.source import Source

_LONGEST_COMMENT = 2000
_REFUSAL = re.compile(rb'CW_PTX_REFUSE\(\d+, "([^"]*)"')
_OFFSET = re.compile(rb"(cw_at|CW_PTX_REFUSE\()(\d+)")
_LOOKS_LIKE_PTX = re.compile(rb"\w\.[busf](?:8|16|32|64)\b")


def port_assembly(source: Source) -> Iterator[Edit | Remark]:
    if KEYWORDS.isdisjoint(source.words):
        return
    statements = list(find_statements(source.tokens))
    starts = [statement.start for statement in statements]
    # Numbered in order, not by offset, so that a change elsewhere leaves these lines alone.
    numbers: dict[bytes, int] = {}
    translated = set()
    for start, end, text in rewrite.replacements(source.content, source.tokens):
        statement = statements[bisect_right(starts, start) - 1]
        if statement.start not in translated:
            text = _as_comment(statement) + text
            translated.add(statement.start)
        # A statement that macros spell always ends in a refusal, for texts that nobody foresaw.
        spelled = b"cw_text" in text
        for reason in _REFUSAL.findall(text)[: -1 if spelled and b"if constexpr" in text else None]:
            cause, _, fix = reason.decode().partition("; ")
            yield _unported(source, statement.start, cause, fix)
        text = _OFFSET.sub(lambda m: b"%b%d" % (m[1], numbers.setdefault(m[2], len(numbers))), text)
        yield Edit(start, end, text)

    for keyword in source.occurrences(KEYWORDS):
        end = source.code.find(b")", keyword.end(), keyword.end() + _LONGEST_COMMENT)
        if keyword.start() not in translated and _LOOKS_LIKE_PTX.search(
            source.content, keyword.end(), max(end, 0)
        ):
            cause = "its operands depend on the preprocessor"
            yield _unported(source, keyword.start(), cause, "write each form out whole")


def _unported(source: Source, start: int, cause: str, fix: str) -> Remark:
    keyword = re.compile(rb"\w+").match(source.code, start)
    end = keyword.end() if keyword else start
    hint = fix or "write it in C++"
    return Remark(start, end, "unported-ptx", f"inline PTX is not ported: {cause}", hint, "error")


def _as_comment(statement: Statement) -> bytes:
    strings = (string_value(token.text) for token in statement.template if token.kind == "string")
    text = b" ".join(b"".join(strings).split())[:_LONGEST_COMMENT]
    return b"/* PTX: %b */ " % re.sub(rb"\*/|/\*|[^ -~]", b" ", text)
