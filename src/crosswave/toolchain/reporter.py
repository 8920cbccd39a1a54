"""How slow work tells the user that it is under way. Only the command line prints."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Reporter:
    """Says nothing. The command line overrides it."""

    def note(self, message: str) -> None:
        """One line of Crosswave's own."""

    def log(self, text: str) -> None:
        """What a tool printed while it succeeded, such as a compiler's warnings."""

    @contextmanager
    def transfer(self, title: str, total_bytes: int) -> Iterator[Callable[[int], object]]:
        """Yields a function to call with each number of bytes that arrives."""
        yield lambda count: None
