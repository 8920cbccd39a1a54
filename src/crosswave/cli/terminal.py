"""Shows messages, progress and tables. Crosswave's own words go to standard error."""

import io
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from crosswave.diagnostics import CrosswaveError, Diagnostic
from crosswave.toolchain.reporter import Reporter

_INTERRUPTED = 130


class Terminal(Reporter):
    def note(self, message: str) -> None:
        print(f"crosswave: {message}", file=sys.stderr)

    def log(self, text: str) -> None:
        print(text, end="", file=sys.stderr)

    @contextmanager
    def transfer(self, title: str, total_bytes: int) -> Iterator[Callable[[int], object]]:
        from tqdm import tqdm

        # A log file gets a line now and then, not a hundred redrawn bars.
        interval = 0.1 if sys.stderr.isatty() else 10
        with tqdm(
            desc=title,
            total=total_bytes,
            unit="B",
            unit_scale=True,
            unit_divisor=1024,
            mininterval=interval,
        ) as bar:
            yield bar.update


def show_error(diagnostic: Diagnostic) -> None:
    print(f"{diagnostic.log}crosswave: error: {diagnostic}", file=sys.stderr)


def guarded(command: Callable[[], int]) -> int:
    """Runs a command, turning the failures that are not bugs into a message and a status."""
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.encoding != "utf-8":
        sys.stdout.reconfigure(errors="backslashreplace")  # Names come from users' files.
    try:
        return command()
    except CrosswaveError as error:
        show_error(error.diagnostic)
    except BrokenPipeError:
        sys.stdout = sys.stderr  # Or Python would complain of it again on the way out.
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        show_error(Diagnostic(f"{where}{error.strerror or error}"))
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 1


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
