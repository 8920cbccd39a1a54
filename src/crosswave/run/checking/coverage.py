"""How many launches were checked, and what was not. emulator/checks/coverage.cpp records it."""

import json
import os
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from crosswave.diagnostics import Diagnostic, Place
from crosswave.emulator.environment import inherited_records
from crosswave.run.checking.findings import located
from crosswave.run.checking.places import Places
from crosswave.run.checking.session import Ending, files_by_process, read_records

UNCHECKED, NO_LAUNCH = "unchecked", "no-launch"

_NEVER_ON_MACHINE_CODE = ("warp-mask", "assumes-32-lanes")
_HIDDEN_BY_MACHINE_CODE = (
    "races within a wave, misaligned loads and stores, and misuse of a kernel's malloc"
)

NOTHING_CHECKED = Diagnostic(
    "no launch was checked",
    hint="see that the command runs a kernel that Crosswave built, and passes its environment on; "
    f"if it is meant to run none, pass --ignore {NO_LAUNCH}",
    code=NO_LAUNCH,
)


@dataclass(frozen=True)
class Coverage:
    """`not_run` counts, for a kind of finding, the launches in which it was not looked for."""

    launches: int
    gaps: list[Diagnostic]
    machine_code_launches: int
    not_run: dict[str, int]

    def limits(self) -> str:
        """What machine code has kept from the checks, if any has run."""
        if not (count := self.machine_code_launches):
            return ""
        kinds = [
            code if n == count else f"{code} in {n} of them" for code, n in self.not_run.items()
        ]
        return (
            f"{count} launch{'es' * (count != 1)} ran as machine code, where these were not "
            f"looked for: {', '.join(kinds)}, {_HIDDEN_BY_MACHINE_CODE}"
        )


def note_uncompiled(log: str, caller: bytes | None = None) -> None:
    lines = log.splitlines() or [""]
    first_error = next((line for line in lines if "error: " in line), lines[0])
    note_unchecked(f"a kernel could not be compiled: {first_error}", caller)


def note_unchecked(reason: str, caller: bytes | None) -> None:
    """Tells the command that this process runs under, if there is one."""
    if folder := inherited_records():
        party = {"deed": reason, "stack": [], "caller": json.loads(caller or "null")}
        with (folder / f"unchecked-{os.getpid()}").open("a") as file:
            file.write(json.dumps({"party": party, "is_in_launch": False}) + "\n")


def read_coverage(folder: Path, ending: Ending, has_findings: bool) -> Coverage:
    """If `has_findings`, they are taken to explain the launches that were cut short."""
    tallies = [path.read_bytes() for path in files_by_process(folder, "tally")]
    begun, ended = (sum(tally.count(mark) for tally in tallies) for mark in (b"(", b")"))
    records = [r for path in files_by_process(folder, "unchecked") for r in read_records(path) if r]
    parties = [r["party"] for r in records if not (has_findings and r["is_in_launch"])]
    places = Places(parties)
    gaps = [_gap(party["deed"], places.of_call(party)) for party in parties]
    gaps += [_gap(f"the command has ended, and {name} still runs") for name in ending.survivors]
    if begun > ended and not (has_findings or gaps):
        gaps.append(_gap("a process ended in the middle of a launch"))
    lifted = [r for path in files_by_process(folder, "machine") for r in read_records(path) if r]
    not_run = Counter(code for r in lifted for code in (*_NEVER_ON_MACHINE_CODE, *r["left_out"]))
    return Coverage(begun, list(dict.fromkeys(gaps)), len(lifted), dict(not_run))


def were_checked(launches: int) -> str:
    return f"{launches} launch{' was' if launches == 1 else 'es were'} checked"


def _gap(reason: str, place: Place | None = None) -> Diagnostic:
    """`reason` may be the whole text of an error."""
    message = "not checked: " + reason.partition("\n")[0]
    hint = reason.partition("\n  hint: ")[2].partition("\n")[0]
    return replace(located(message, place), severity="error", code=UNCHECKED, hint=hint)
