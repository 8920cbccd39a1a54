"""How much was converted, in the forms that scripts read from the hipify tools."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from crosswave.cli.views.characters import visible


class Counts(NamedTuple):
    file: str
    lines: int
    warnings: int
    renamed: Counter[tuple[str, str]]

    def totals(self) -> list[tuple[str, int]]:
        return [
            ("CONVERTED refs count", self.renamed.total()),
            ("TOTAL lines of code", self.lines),
            ("WARNINGS", self.warnings),
        ]


def overall(files: Sequence[Counts]) -> Counts:
    renamed: Counter[tuple[str, str]] = Counter()
    for file in files:
        renamed.update(file.renamed)
    return Counts("GLOBAL", sum(f.lines for f in files), sum(f.warnings for f in files), renamed)


def counts_text(counts: Counts) -> str:
    lines = ["", f"[HIPIFY] info: file '{visible(counts.file)}' statistics:"]
    lines += [f"  {title}: {number}" for title, number in counts.totals()]
    lines.append("[HIPIFY] info: CONVERTED refs by names:")
    lines += [f"  {old} => {new}: {count}" for (old, new), count in sorted(counts.renamed.items())]
    return "\n".join([*lines, ""])


def counts_csv(files: Sequence[Counts]) -> str:
    text = io.StringIO()
    table = csv.writer(text, delimiter=";", lineterminator="\n")
    for counts in files:
        table.writerows([[], [f"file '{visible(counts.file)}' statistics:"], *counts.totals()])
        table.writerows([[], ["CUDA ref name", "Count"]])
        table.writerows((old, count) for (old, _), count in sorted(counts.renamed.items()))
    return text.getvalue()
