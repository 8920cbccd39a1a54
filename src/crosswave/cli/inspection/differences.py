"""Two builds or two targets, side by side."""

import argparse
import difflib
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from crosswave.binary.device_code import DeviceCode
from crosswave.binary.inspection.comparison import Change, Comparison, Fact, compare, pair_targets
from crosswave.binary.inspection.details import Examiner
from crosswave.binary.instructions.census import USE_TITLES
from crosswave.cli.inspection import records
from crosswave.cli.inspection.listings import listings
from crosswave.cli.inspection.scope import check_matched, choose_depth, examine, open_code
from crosswave.cli.inspection.tables import printable, show_rows
from crosswave.cli.terminal import Terminal
from crosswave.diagnostics import CrosswaveError

_STATES = ("changed", "added", "removed", "same")
_USAGE = "give two files, as in '--diff OLD NEW', or one and '--diff --target gfx90a,gfx1100'"


@dataclass(frozen=True)
class _Side:
    path: Path
    codes: list[DeviceCode]

    def of(self, target: str) -> "_Side":
        return _Side(self.path, [code for code in self.codes if code.target == target])

    def __str__(self) -> str:
        return f"{self.path} {self.codes[0].target}".rstrip()


def show_differences(options: argparse.Namespace, examiner: Examiner, view: str | None) -> None:
    """With a `view`, the text of the code is compared, and not its figures."""
    before, after = _sides(options.files, options.target)
    targets = pair_targets(before.codes, after.codes)
    pairs = [(before.of(a), after.of(b)) for a, b in targets if a is not None and b is not None]
    only = [
        [old for old, new in targets if new is None],
        [new for old, new in targets if old is None],
    ]
    omitted: list[str] = []
    if view:
        texts = [list(_text_diff(*pair, examiner, view)) for pair in pairs]
        results = [{view: "\n".join(lines)} for lines in texts]
    else:
        depth = choose_depth(options, [c for pair in pairs for s in pair for c in s.codes], 0)
        comparisons = [
            compare(*(examine(side.path, side.codes, examiner, depth) for side in pair))
            for pair in pairs
        ]
        results, omitted = list(map(asdict, comparisons)), depth.omitted
    if pairs:
        check_matched(examiner, before.path)

    if options.json:
        records.print_record(
            {
                "files": [str(before.path), str(after.path)],
                "omitted": omitted,
                "targets_removed": only[0],
                "targets_added": only[1],
                "comparisons": [
                    {"targets": [side.codes[0].target for side in pair]} | result
                    for pair, result in zip(pairs, results, strict=True)
                ],
            }
        )
        return
    for side, names in zip((before, after), only, strict=True):
        if names:
            print(
                printable(
                    f"only in {side.path}: {', '.join(name or 'no target' for name in names)}"
                )
            )
    for index, (old, new) in enumerate(pairs):
        if view:
            print("\n".join(map(printable, texts[index] or [f"{old} and {new} are the same"])))
        else:
            print(printable(f"{old} -> {new}"))
            _show_comparison(comparisons[index])
    for note in omitted:
        Terminal().note(note)


def _sides(operands: Sequence[str], targets: Sequence[str]) -> tuple[_Side, _Side]:
    """After one file may stand two targets."""
    if len(operands) == 3 and not targets and not any(map(_exists, operands[1:])):
        operands, targets = operands[:1], operands[1:]
    paths = list(map(Path, operands))
    if len(paths) == 2:
        old, new = (_Side(path, open_code(path, targets)) for path in paths)
        return old, new
    if len(paths) == 1 and not targets:
        targets = [*dict.fromkeys(code.target for code in open_code(paths[0], []))]
    if len(paths) != 1 or len(targets) != 2:
        raise CrosswaveError("--diff compares two things", hint=_USAGE)
    old, new = (_one_target(paths[0], target) for target in targets)
    return old, new


def _exists(operand: str) -> bool:
    return Path(operand).exists()


def _one_target(path: Path, text: str) -> _Side:
    side = _Side(path, open_code(path, [text]))
    found = dict.fromkeys(code.target for code in side.codes)
    if text not in found and len(found) > 1:
        raise CrosswaveError(f"{text} could be {' or '.join(found)}", hint="give the whole ID")
    return side.of(text) if text in found else side


def _text_diff(old: _Side, new: _Side, examiner: Examiner, view: str) -> Iterator[str]:
    before, after = (
        [
            line
            for _, lines in listings(side.path, side.codes, examiner, view, bare=True)
            for line in lines
        ]
        for side in (old, new)
    )
    return difflib.unified_diff(before, after, str(old), str(new), lineterm="")


def _show_comparison(comparison: Comparison) -> None:
    show_rows(map(_change_row, comparison.changes), indent=2)
    for sign, names in (("-", comparison.removed), ("+", comparison.added)):
        for name in names:
            print(printable(f"  {sign} {name}"))
    for name, changes in comparison.changed.items():
        print(printable(f"  ~ {name}"))
        show_rows(map(_change_row, changes), indent=6)
    counts = [f"{len(getattr(comparison, state))} {state}" for state in _STATES]
    print(f"  kernels: {', '.join(counts)}")


def _change_row(change: Change) -> list[str]:
    def cell(fact: Fact) -> str:
        if isinstance(fact, bool):
            return "yes" if fact else "no"
        return "-" if fact in (None, "") else str(fact)

    title = USE_TITLES.get(change.what, change.what)
    return [title, cell(change.before), "->", cell(change.after)]
