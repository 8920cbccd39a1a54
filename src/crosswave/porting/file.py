"""Ports one C, C++ or CUDA file."""

import re
from collections.abc import Iterator

from crosswave.porting import rules
from crosswave.porting.assembly import port_assembly
from crosswave.porting.context import Context
from crosswave.porting.edits import Edit, Remark
from crosswave.porting.hazards import find_hazards
from crosswave.porting.headers import redirect_includes, rewrite_includes
from crosswave.porting.renames import rename
from crosswave.porting.source import Source

# Each rule on tokens, with a pattern that any file matches in which the rule has work.
_DIALECT_RULES = (
    (re.compile(rb"alignas"), rules.respell_late_alignas),
    (re.compile(rb"define\s++\w++\s++#\s*+pragma"), rules.quote_pragmas_in_macros),
    (
        re.compile(rb"<(?:<\s++<|\s++<\s*+<)|>(?:>\s++>|\s++>\s*+>)\s*+\("),
        rules.join_launch_brackets,
    ),
)
_REFERENCE = re.compile(rb"\b(?:texture|surface)\s*+<")


def port_source(source: Source, context: Context) -> tuple[list[Edit], list[Remark]]:
    """The edits that make it HIP, and what is left for a person."""
    found = [*redirect_includes(source, context), *find_hazards(source, context)]
    if context.is_cuda:
        found += [*rewrite_includes(source, context), *rewrite_code(source, context)]
    edits = [item for item in found if isinstance(item, Edit)]
    return edits, [item for item in found if isinstance(item, Remark)]


def rewrite_code(source: Source, context: Context) -> Iterator[Edit | Remark]:
    """Texture references and PTX need Crosswave's headers, and stay as they are without them."""
    yield from rename(source, context)
    for sign, rule in _DIALECT_RULES:
        if sign.search(source.code):
            yield from rule(source.content, source.tokens)
    if context.support is not None:
        yield from port_assembly(source)
        if not source.words.isdisjoint((b"texture", b"surface")) and _REFERENCE.search(source.code):
            yield from rules.rename_reference_types(source.content, source.tokens)
