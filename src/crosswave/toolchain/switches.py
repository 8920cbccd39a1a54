"""The words of a variable that verifies, dumps or skips a compiler's passes."""

import os
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from crosswave.diagnostics import CrosswaveError


@dataclass
class Switches:
    """For work on the passes themselves."""

    variable: str
    verify: bool = False
    dump: Path | None = None
    skipped: set[str] = field(default_factory=set)

    def expect_skips_among(self, passes: Collection[str]) -> None:
        if unknown := self.skipped.difference(passes):
            raise CrosswaveError(
                f"{self.variable} cannot skip '{min(unknown)}'",
                hint=f"it can skip {', '.join(passes)}",
            )

    def write_dump(self, name: str, text: str) -> None:
        assert self.dump
        try:
            self.dump.mkdir(parents=True, exist_ok=True)
            (self.dump / name).write_text(text, errors="surrogateescape")
        except OSError as error:
            message = f"{self.variable} cannot dump to {self.dump}: {error.strerror}"
            raise CrosswaveError(message, hint="name a folder that can be written") from error


def read_switches(variable: str) -> Switches:
    switches = Switches(variable)
    for word in filter(None, os.environ.get(variable, "").split(",")):
        match word.partition("="):
            case "verify", "", "":
                switches.verify = True
            case "dump", "=", folder:
                switches.dump = Path(folder)
            case "skip", "=", name:
                switches.skipped.add(name)
            case _:
                raise CrosswaveError(
                    f"{variable} cannot hold '{word}'",
                    hint="it takes verify, dump=FOLDER and skip=PASS, with commas between them",
                )
    return switches
