"""A port's report for the terminal."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from crosswave.cli.views.caret import caret_text
from crosswave.cli.views.characters import visible
from crosswave.diagnostics import Diagnostic
from crosswave.porting.report import Action, PortReport

_MOST_OF_A_KIND = 25
_MOST_FILES = 25
_SEVERITIES = ("note", "warning", "error")
_DONE: dict[Action, str] = {
    "added": "added",
    "updated": "updated",
    "merged": "merged with edits by hand",
    "renamed": "renamed",
    "deleted": "deleted",
    "conflict": "in conflict",
    "kept": "left as edited by hand",
    "current": "up to date",
}


def findings_text(report: PortReport, *, everything: bool) -> str:
    """The gravest come last, where a terminal leaves them in sight."""
    shown, seen = [], Counter[str]()
    for finding in sorted(report.located_findings(), key=lambda f: _SEVERITIES.index(f.severity)):
        seen[finding.code] += 1
        if everything or finding.code == "conflict" or seen[finding.code] <= _MOST_OF_A_KIND:
            shown.append(caret_text(_from_here(finding, report.source)))
    if hidden := seen.total() - len(shown):
        shown.append(f"crosswave: {hidden} more findings; --all or --html FILE shows them\n")
    return "".join(shown)


def _from_here(finding: Diagnostic, root: str) -> Diagnostic:
    if finding.place is None:
        return finding
    path = Path(root, finding.place.path)
    path = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    return replace(finding, place=replace(finding.place, path=str(path)))


def summary_text(report: PortReport, *, checks: bool) -> str:
    rewritten = [file for file in report.files if file.changes]
    kinds = Counter(file.kind for file in rewritten)
    changes, lines = sum(f.changes for f in rewritten), sum(f.lines for f in rewritten)
    actions = Counter(file.action for file in report.files)
    done = ", ".join(f"{n} {text}" for action, text in _DONE.items() if (n := actions[action]))
    text = [
        f"{_count(changes, 'change')} in {_count(kinds['source'], 'source')} and "
        f"{_count(kinds['build'], 'build file')} of {_count(lines, 'line')}",
        f"{report.destination}: {done or 'no files'}" + ("" if report.written else " (a dry run)"),
    ]
    for code, number in Counter(finding.code for finding in report.findings).most_common():
        text.append(f"{number:7}  {code}")
    waiting = sum(file.needs_a_person for file in report.files)
    text.append(f"{_count(waiting, 'file')} for a person to look at")
    if checks:
        stale = [file for file in report.files if file.action not in ("kept", "current")]
        text += [f"  {file.action}: {file.path}" for file in stale[:_MOST_FILES]]
        text.append(f"out of date in {_count(len(stale), 'file')}" if stale else "up to date")
    return "".join(f"{visible(line)}\n" for line in text)


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"
