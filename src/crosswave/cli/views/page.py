"""A port's report as one HTML page, which loads nothing and reads whole without its script."""

import base64
import hashlib
import html
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath

from crosswave import __version__
from crosswave.cli.views.characters import visible
from crosswave.diagnostics import Diagnostic, Excerpt, Severity
from crosswave.porting.report import FileReport, PortReport

# Of one message in one file. The JSON report has them all.
_MOST_PLACES = 10
_MOST_CAUSES = 5
_SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")
_ACTIONS = {
    "updated": "updated",
    "merged": "merged with edits by hand",
    "conflict": "in conflict with edits by hand",
    "deleted": "deleted",
    "kept": "edited by hand",
}


def port_page(report: PortReport) -> str:
    style, script = (Path(__file__).with_name(f"page.{kind}").read_text() for kind in ("css", "js"))
    policy = f"default-src 'none'; style-src {_allowed(style)}; script-src {_allowed(script)}"
    name = _text(PurePosixPath(report.source).name or report.source)
    to_do = sorted((file for file in report.files if file.needs_a_person), key=_urgency)
    rest = [file for file in report.files if not file.needs_a_person]
    ready = [file for file in rest if _is_ported(file)]
    others = [file for file in rest if not _is_ported(file)]
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="generator" content="Crosswave {__version__}">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Port of {name} to HIP</title>
<style>{style}</style>
</head>
<body>
<header>
<h1>Port of {name} to HIP</h1>
<p class="quiet">From <code>{_text(report.source)}</code>. {_outcome(report)}</p>
</header>
<main>
{_summary(report, to_do, ready)}
{_causes(report.findings)}
<search hidden><input type="search" id="filter" aria-label="Filter the files"
placeholder="Filter the files by path or finding"> <output id="matches"></output></search>
{_section("to-do", "Needs a person", "Errors first.", to_do, map(_file, to_do))}
{_section("ready", "Ready", _READY, ready, _folders(ready))}
{_section("others", "Other files", _OTHERS, others, _folders(others))}
</main>
<footer class="quiet">Crosswave {__version__}</footer>
<script>{script}</script>
</body>
</html>
"""


_READY = "Porting found nothing here that needs a person. It has not built or run these files."
_OTHERS = "Copied as they are, or deleted; and the headers that Crosswave brings."


def _outcome(report: PortReport) -> str:
    if report.destination == report.source:
        return "Ported in place." if report.written else "Nothing was written."
    verb = "Written" if report.written else "Nothing was written"
    return f"{verb} to <code>{_text(report.destination)}</code>."


def _allowed(inline: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"


def _text(text: str) -> str:
    return html.escape(visible(text))


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _is_ported(file: FileReport) -> bool:
    return file.kind in ("source", "build") and file.action != "deleted"


def _rank(findings: Iterable[Diagnostic]) -> int:
    return min(_SEVERITIES.index(finding.severity) for finding in findings)


def _urgency(file: FileReport) -> tuple[bool, int, str]:
    return file.action != "conflict", _rank(file.findings), file.path


def _summary(report: PortReport, to_do: Sequence[FileReport], ready: Sequence[FileReport]) -> str:
    total = len(to_do) + len(ready)
    blocked = sum(_rank(file.findings) == 0 for file in to_do)
    parts = {
        "ready": (len(ready), "ready", "ready"),
        "warning": (len(to_do) - blocked, "to check: may give wrong answers", "to-do"),
        "error": (blocked, "to mend: will not build or run", "to-do"),
    }
    bar, tiles, start = "", "", 0
    for kind, (number, label, anchor) in parts.items():
        bar += f'<rect class="{kind}" x="{start}" width="{number}" height="1"/>'
        tiles += f'<li class="{kind}"><a href="#{anchor}"><b>{number:,}</b> {label}</a></li>'
        start += number
    changes = _count(sum(file.changes for file in report.files), "place")
    lines = _count(sum(file.lines for file in report.files if _is_ported(file)), "line")
    facts = f"Porting rewrote {changes} in {lines} of source and build files."
    if report.conflicts:
        facts += f" <b>Edits by hand conflict in {_count(len(report.conflicts), 'file')}.</b>"
    verdict = (
        f"{len(ready):,} of {_count(total, 'file')} {'is' if len(ready) == 1 else 'are'} ready"
    )
    return f"""<section id="summary">
<h2>{verdict if total else "No source or build files were found"}</h2>
<svg viewBox="0 0 {total or 1} 1" preserveAspectRatio="none" aria-hidden="true">{bar}</svg>
<ul class="tiles">{tiles}</ul>
<p class="quiet">{facts}</p>
</section>"""


def _badge(severity: str, label: str) -> str:
    return f'<span class="badge {severity}">{label}</span>'


def _by_message(findings: Iterable[Diagnostic]) -> list[list[Diagnostic]]:
    groups = defaultdict(list)
    for finding in findings:
        groups[finding.severity, finding.code, finding.message, finding.hint].append(finding)
    return list(groups.values())


def _spread(findings: Sequence[Diagnostic]) -> str:
    files = {finding.place.path for finding in findings if finding.place}
    return f"{_count(len(findings), 'place')} in {_count(len(files), 'file')}"


def _causes(findings: Sequence[Diagnostic]) -> str:
    """The kinds of finding, the gravest and commonest first: the size of the work that is left."""
    kinds = defaultdict(list)
    for finding in findings:
        kinds[finding.severity, finding.code].append(finding)
    rows = []
    for kind in sorted(kinds.values(), key=lambda kind: (_rank(kind), -len(kind))):
        first, causes = kind[0], sorted(_by_message(kind), key=len, reverse=True)
        items = [
            f'<li>{_text(cause[0].message)} <span class="quiet">({_spread(cause)})</span>'
            f"{_hint(cause[0])}</li>"
            for cause in causes[:_MOST_CAUSES]
        ]
        if more := causes[_MOST_CAUSES:]:
            items.append(f'<li class="quiet">and {len(more):,} more, listed under their files</li>')
        rows.append(
            f"<details><summary>{_badge(first.severity, first.severity)}"
            f'<span class="name"><code>{_text(first.code)}</code> '
            f'<span class="quiet">{_text(causes[0][0].message)}{", …" * (len(causes) > 1)}</span>'
            f'</span><span class="quiet">{_spread(kind)}</span></summary>'
            f"<ul>{''.join(items)}</ul></details>"
        )
    return f'<section id="causes"><h2>Findings by kind</h2>{"".join(rows)}</section>' * bool(rows)


def _section(
    anchor: str, title: str, about: str, files: Sequence[FileReport], body: Iterable[str]
) -> str:
    heading = f'<h2>{title} <span class="quiet">{len(files):,}</span></h2>'
    about = f'<p class="quiet">{about if files else "None."}</p>'
    return "\n".join([f'<section id="{anchor}">{heading}{about}', *body, "</section>"])


def _folders(files: Iterable[FileReport]) -> Iterator[str]:
    folders = defaultdict(list)
    for file in files:
        folders[file.path.rpartition("/")[0]].append(file)
    for folder, members in sorted(folders.items()):
        yield (
            f'<details class="folder"{" open" * (len(folders) == 1)}><summary>'
            f'<code class="name">{_text(folder or ".")}/</code>'
            f'<span class="quiet">{_count(len(members), "file")}</span></summary>'
            f"{''.join(_file(file, len(folder) + bool(folder)) for file in members)}</details>"
        )


def _file(file: FileReport, known: int = 0) -> str:
    """The first `known` characters of its path stand above it."""
    severities = Counter(finding.severity for finding in file.findings)
    facts = [_count(file.changes, "change")] if file.changes else []
    facts += [_ACTIONS[file.action]] if file.action in _ACTIONS else []
    facts += [f"renamed from {_text(file.renamed_from)}"] if file.renamed_from else []
    row = f'<code class="name">{_text(file.path[known:])}</code>'
    row += f'<span class="quiet">{", ".join(facts)}</span>' * bool(facts)
    row += "".join(_badge(kind, _count(n, kind)) for kind in _SEVERITIES if (n := severities[kind]))
    attributes = f'class="file" data-path="{_text(file.path)}"'
    if not file.findings:
        return f"<div {attributes}>{row}</div>"
    groups = sorted(_by_message(file.findings), key=_rank)
    return f"<details {attributes}><summary>{row}</summary>{''.join(map(_group, groups))}</details>"


def _group(findings: Sequence[Diagnostic]) -> str:
    """The places in one file that share a message."""
    first = findings[0]
    places = "".join(map(_place, findings[:_MOST_PLACES]))
    if more := len(findings[_MOST_PLACES:]):
        places += f'<p class="quiet">and {more:,} more, which <code>--json</code> lists</p>'
    return (
        f'<article class="{first.severity}"><p><b>{first.severity}:</b> {_text(first.message)} '
        f'<code class="quiet">{_text(first.code)}</code></p>{places}{_hint(first)}</article>'
    )


def _hint(finding: Diagnostic) -> str:
    return f'<p class="hint"><b>Fix:</b> {_text(finding.hint)}</p>' * bool(finding.hint)


def _place(finding: Diagnostic) -> str:
    line = finding.place.line if finding.place else 0
    if finding.excerpt:
        return f'<pre><span class="line">{line or ""}</span>{_marked(finding.excerpt)}</pre>'
    return f'<p class="quiet">line {line}</p>' * bool(line)


def _marked(excerpt: Excerpt) -> str:
    text, start, end = excerpt.text.rstrip("\r\n"), excerpt.start, excerpt.start + excerpt.length
    before, marked, after = map(_text, (text[:start].lstrip(), text[start:end], text[end:]))
    return f"<code>{before}<mark>{marked}</mark>{after}</code>"
