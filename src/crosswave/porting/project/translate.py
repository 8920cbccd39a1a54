"""Makes the new version of one file of the tree, whatever its kind."""

import os
import posixpath
import stat
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from crosswave.diagnostics import Diagnostic, Place, Severity
from crosswave.porting.build_files import is_build_file, port_build_file
from crosswave.porting.edits import Edit, Remark, apply_edits, without_overlaps
from crosswave.porting.file import port_source
from crosswave.porting.project.plan import Plan, support_from
from crosswave.porting.project.versions import LINK_MODE, Version
from crosswave.porting.report import Kind
from crosswave.porting.source import Source
from crosswave.porting.support import needed_headers


@dataclass(frozen=True)
class Translation:
    """`remarks` are spans of `original`. `findings` are about the file as a whole."""

    kind: Kind
    new: Version
    original: bytes = b""
    edits: list[Edit] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    findings: list[Diagnostic] = field(default_factory=list)
    needs: frozenset[str] = frozenset()


def translate(path: str, plan: Plan, *, has_support: bool) -> Translation:
    version = Version.read(plan.tree.origin(path))
    if stat.S_ISLNK(version.mode):
        return _link(path, plan, has_support=has_support)
    found = plan.surveys.get(path)
    if found and found.refusal:
        severity: Severity = "error" if path in plan.cuda else "note"
        message, hint = found.refusal
        finding = _finding(path, "not-ported", f"{message}, and is not ported", hint, severity)
        return Translation("source", version, findings=[finding])
    if found and isinstance(version.content, bytes):
        source = Source(version.content)
        edits, remarks = port_source(source, plan.context(path, has_support=has_support))
        ported = _edited("source", source.content, version.mode, edits, remarks)
        assert isinstance(ported.new.content, bytes)
        result = Source(ported.new.content) if ported.edits else source
        return replace(ported, needs=needed_headers(result))
    if version.text is not None and is_build_file(PurePosixPath(path)):
        edits, remarks = port_build_file(PurePosixPath(path), version.text)
        return _edited("build", version.text, version.mode, edits, remarks)
    return Translation("other", version)


def _edited(
    kind: Kind, original: bytes, mode: int, edits: list[Edit], remarks: list[Remark]
) -> Translation:
    edits = [e for e in without_overlaps(edits) if original[e.start : e.end] != e.text]
    return Translation(
        kind, Version.of(apply_edits(original, edits), mode), original, edits, remarks
    )


def _link(path: str, plan: Plan, *, has_support: bool) -> Translation:
    """A link stays a link, to the ported file if there is one, and else to what it meant."""
    root, link = plan.tree.root, plan.tree.origin(path)
    text = os.readlink(link)  # noqa: PTH115 (keeps the spelling)
    target = Path(os.path.normpath(link.parent / text))
    findings = []
    if not target.is_relative_to(root):
        text = str(target)
        message = f"this link leads out of the tree, to {target}, which is not ported"
        findings = [
            _finding(path, "link", message, "port that too, and link to the result", "note")
        ]
    elif posixpath.isabs(text) or posixpath.normpath(
        f"{posixpath.dirname(path)}/{text}".lstrip("/")
    ).startswith(".."):
        text = os.path.relpath(target, link.parent)
    elif (
        has_support
        and (inner := str(target.relative_to(root))) in plan.cuda
        and support_from(inner) != support_from(path)
    ):
        message = f"Crosswave's headers are included by a path from {inner}, not from this link"
        findings = [
            _finding(path, "link", message, f"include or compile {inner} itself", "warning")
        ]
    return Translation("other", Version.of(os.fsencode(text), LINK_MODE), findings=findings)


def _finding(path: str, code: str, message: str, hint: str, severity: Severity) -> Diagnostic:
    return Diagnostic(message, hint, Place(path), code=code, severity=severity)
