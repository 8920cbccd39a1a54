"""How a front end turns an operation's location into places in the user's source."""

from typing import Protocol

from crosswave.diagnostics import Place


class Source(Protocol):
    def place(self, location: str) -> Place | None:
        """The one place that a message names."""

    def frames(self, location: str) -> list[Place]:
        """Its own line and that of each call that it is inlined at, as far as they are known."""
