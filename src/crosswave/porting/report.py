"""What a port did, or would do."""

from dataclasses import dataclass, replace
from typing import Literal

from crosswave.diagnostics import Diagnostic

Kind = Literal["source", "build", "support", "other"]
Action = Literal["added", "updated", "merged", "conflict", "renamed", "deleted", "kept", "current"]


@dataclass(frozen=True)
class FileReport:
    """One file. Its path, like those of its findings, is relative to the tree's root.

    `kind` is "support" for the headers that Crosswave brings, and "other" for what is only copied.
    `changes` counts the places that porting rewrote. `action` says what became of the file in the
    destination: "kept" holds edits by hand and needed nothing, and "current" was up to date.
    `diff` is the change to the destination as a patch, if that was asked for.
    """

    path: str
    kind: Kind
    action: Action
    lines: int = 0
    changes: int = 0
    findings: tuple[Diagnostic, ...] = ()
    renamed_from: str | None = None
    diff: bytes = b""

    @property
    def needs_a_person(self) -> bool:
        return any(finding.severity != "note" for finding in self.findings)


@dataclass(frozen=True)
class PortReport:
    """`written` is false for a dry run. A conflict is also a finding, with the code "conflict"."""

    source: str
    destination: str
    written: bool
    files: tuple[FileReport, ...]

    @property
    def findings(self) -> list[Diagnostic]:
        return [finding for file in self.files for finding in file.findings]

    def located_findings(self) -> list[Diagnostic]:
        """As `findings`, but those whose lines are the destination's have its path in full."""
        return [
            replace(f, place=replace(f.place, path=f"{self.destination}/{f.place.path}"))
            if f.code == "conflict" and f.place
            else f
            for f in self.findings
        ]

    @property
    def conflicts(self) -> list[str]:
        return [file.path for file in self.files if file.action == "conflict"]

    @property
    def up_to_date(self) -> bool:
        """Whether the destination already held this port."""
        return all(file.action in ("kept", "current") for file in self.files)
