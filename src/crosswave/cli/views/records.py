"""Findings and reports as JSON. Later releases may add keys, and keep those that are here."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from urllib.parse import quote

from crosswave.cli.views.characters import well_formed
from crosswave.diagnostics import Diagnostic
from crosswave.porting.report import FileReport, PortReport

VERSION = 1

Record = dict[str, object]


def finding_record(finding: Diagnostic) -> Record:
    place, excerpt = finding.place, finding.excerpt
    return {
        "code": finding.code,
        "severity": finding.severity,
        "message": well_formed(finding.message),
        "hint": well_formed(finding.hint),
        **_path_keys(place.path if place else None),
        "line": (place.line or None) if place else None,
        "column": (place.column or None) if place else None,
        "excerpt": excerpt
        and {"text": well_formed(excerpt.text), "start": excerpt.start, "length": excerpt.length},
        **({"notes": list(map(finding_record, finding.notes))} if finding.notes else {}),
        **finding.details,
    }


def findings_json(findings: Sequence[Diagnostic], facts: Record) -> str:
    """`facts` are those of the run."""
    head = {"version": VERSION, "tool": "Crosswave"}
    return (
        json.dumps(head | facts | {"findings": list(map(finding_record, findings))}, indent=2)
        + "\n"
    )


def port_json(report: PortReport) -> str:
    severities = Counter(finding.severity for finding in report.findings)
    record = {
        "version": VERSION,
        "source": well_formed(report.source),
        "destination": well_formed(report.destination),
        "written": report.written,
        "up_to_date": report.up_to_date,
        "summary": {
            "files": len(report.files),
            "files_rewritten": sum(file.changes > 0 for file in report.files),
            "files_that_need_a_person": sum(file.needs_a_person for file in report.files),
            "changes": sum(file.changes for file in report.files),
            "conflicts": len(report.conflicts),
            "errors": severities["error"],
            "warnings": severities["warning"],
            "notes": severities["note"],
        },
        "files": list(map(_file_record, report.files)),
        "findings": list(map(finding_record, report.findings)),
    }
    return json.dumps(record, indent=2) + "\n"


def _file_record(file: FileReport) -> Record:
    return {
        **_path_keys(file.path),
        "kind": file.kind,
        "action": file.action,
        "renamed_from": file.renamed_from and well_formed(file.renamed_from),
        "lines": file.lines,
        "changes": file.changes,
        "findings": len(file.findings),
        "needs_a_person": file.needs_a_person,
    }


def _path_keys(path: str | None) -> Record:
    """A name that is not UTF-8 is also given exactly, in percent-encoding."""
    if path is None or well_formed(path) == path:
        return {"path": path}
    return {"path": well_formed(path), "path_bytes": quote(os.fsencode(path))}
