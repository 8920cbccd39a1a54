"""A finding as a compiler prints it, so that editors can jump to it."""

from crosswave.cli.views.characters import visible, width
from crosswave.diagnostics import Diagnostic, Excerpt

_TAB_STOP = 8


def caret_text(finding: Diagnostic) -> str:
    """Whole lines, each with its line end."""
    code = f" [{finding.code}]" if finding.code else ""
    lines = [f"{finding.place or 'crosswave'}: {finding.severity}: {finding.message}{code}"]
    if finding.excerpt:
        number = str(finding.place.line or "") if finding.place else ""
        source, marks = _marked(finding.excerpt)
        lines += [f"{number:>5} | {source}".rstrip(), f"{'':{max(len(number), 5)}} | {marks}"]
    if finding.hint:
        lines.append(f"  hint: {finding.hint}")
    return "".join(f"{visible(line)}\n" for line in lines) + "".join(map(caret_text, finding.notes))


def _marked(excerpt: Excerpt) -> tuple[str, str]:
    """The line as it is shown, and the marks that go under it."""
    text, start = excerpt.text.rstrip("\r\n"), excerpt.start
    before = _shown("", text[:start])
    through = _shown(before, text[start : start + excerpt.length])
    marks = " " * width(before) + "^".ljust(width(through) - width(before), "~")
    return _shown(through, text[start + excerpt.length :]), marks


def _shown(line: str, more: str) -> str:
    first, *rest = visible(more).split("\t")
    line += first
    for piece in rest:
        line += " " * (_TAB_STOP - width(line) % _TAB_STOP) + piece
    return line
