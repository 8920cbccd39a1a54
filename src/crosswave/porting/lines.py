"""The lines of a file, by the positions of its bytes."""

import codecs
import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

_LINE_END = re.compile(rb"\r\n|\r|\n")


class Lines:
    """`start` is where the first line begins, after any byte order mark."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self.start = len(codecs.BOM_UTF8) if content.startswith(codecs.BOM_UTF8) else 0

    @cached_property
    def line_end(self) -> bytes:
        first = _LINE_END.search(self.content)
        return first[0] if first else b"\n"

    @cached_property
    def _line_starts(self) -> list[int]:
        ends = list(accumulate(map(len, self.content.splitlines(keepends=True))))
        return [self.start, *(ends if self.content.endswith((b"\r", b"\n")) else ends[:-1])]

    def line_of(self, position: int) -> int:
        return max(1, bisect_right(self._line_starts, position))

    def line_span(self, line: int) -> tuple[int, int]:
        """With its line end."""
        starts = self._line_starts
        return starts[line - 1], starts[line] if line < len(starts) else len(self.content)
