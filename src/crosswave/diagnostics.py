"""The one kind of finding that every part of Crosswave reports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Place:
    path: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


@dataclass(frozen=True)
class Diagnostic:
    """What is wrong, where, and what to do next. `log` is a tool's own output."""

    message: str
    hint: str = ""
    place: Place | None = None
    log: str = ""

    def __str__(self) -> str:
        where = f"{self.place}: " if self.place else ""
        hint = f"\n  hint: {self.hint}" if self.hint else ""
        return f"{where}{self.message}{hint}"


class CrosswaveError(Exception):
    """A failure that the user can act on. It is shown without a traceback."""

    def __init__(
        self, message: str, *, hint: str = "", place: Place | None = None, log: str = ""
    ) -> None:
        self.diagnostic = Diagnostic(message, hint, place, log)
        super().__init__(str(self.diagnostic))
