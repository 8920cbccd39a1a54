"""`--check`, which `run` and `exec` share, and the reports, which `compare` shares too."""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from crosswave.cli.report_files import check_report_file, write_report
from crosswave.diagnostics import CrosswaveError, Diagnostic
from crosswave.emulator.environment import inherited_records
from crosswave.run.destination import Destination, choose_destination
from crosswave.toolchain.reporter import Reporter

if TYPE_CHECKING:
    from crosswave.run.checking.coverage import Coverage


def add_check_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("checks")
    group.add_argument(
        "--check", action="store_true",
        help="report bad accesses, leaks, unwritten reads, races and missed barriers, "
        "and exit with 1 if there are any, or if a kernel or the whole run went unchecked",
    )  # fmt: skip
    group.add_argument(
        "--ignore", metavar="CODE[,CODE...]", action="append", default=[],
        help="leave out these kinds of finding, such as leak",
    )  # fmt: skip
    add_report_options(group)


def add_report_options(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--json", metavar="FILE", help="write the findings as JSON; - prints them")
    group.add_argument("--sarif", metavar="FILE", help="write the findings as SARIF; - prints them")


def check_report_options(parser: argparse.ArgumentParser, parsed: argparse.Namespace) -> None:
    if parsed.json and parsed.json == parsed.sarif:
        parser.error("--json and --sarif cannot go to the same place")
    for name in (parsed.json, parsed.sarif):
        check_report_file(name)


def check_options(parser: argparse.ArgumentParser, parsed: argparse.Namespace) -> None:
    if not parsed.check:
        if parsed.ignore or parsed.json or parsed.sarif:
            parser.error("--ignore, --json and --sarif need --check")
        return
    from crosswave.run.checking.coverage import NO_LAUNCH, UNCHECKED
    from crosswave.run.checking.findings import HINTS

    known = [*HINTS, UNCHECKED, NO_LAUNCH]
    parsed.ignore = [code.strip() for codes in parsed.ignore for code in codes.split(",")]
    if unknown := [code for code in parsed.ignore if code not in known]:
        parser.error(f"no finding has the code '{unknown[0]}'; choose from {', '.join(known)}")
    check_report_options(parser, parsed)


def destination_for(parsed: argparse.Namespace, reporter: Reporter) -> Destination:
    destination = choose_destination(parsed.gpu, reporter, count=parsed.count)
    if (parsed.check or parsed.emulate) and not destination.emulated:
        option = "--check" if parsed.check else "--emulate"
        raise CrosswaveError(
            f"{option} needs the emulator, and this machine has a real GPU",
            hint=f"add --gpu {destination.targets[0]}",
        )
    if parsed.emulate == "driver" and (parsed.check or inherited_records()):
        raise CrosswaveError(
            "--check cannot watch AMD's own runtime, which --emulate driver runs",
            hint="--emulate isa runs the same machine code, and can be checked",
        )
    return replace(destination, level=parsed.emulate)


def program_output(parsed: argparse.Namespace) -> int | None:
    """A report on standard output has it to itself."""
    return sys.stderr.fileno() if "-" in (parsed.json, parsed.sarif) else None


def run_checked(
    program: Path,
    words: Sequence[str],
    environment: dict[str, str],
    destination: Destination,
    parsed: argparse.Namespace,
) -> int:
    from crosswave.run.checking.coverage import NO_LAUNCH, NOTHING_CHECKED, read_coverage
    from crosswave.run.checking.findings import read_findings
    from crosswave.run.checking.session import records_folder, run_observed

    assert destination.emulated
    with records_folder() as folder:
        ending = run_observed(program, words, environment, folder, stdout=program_output(parsed))
        findings = read_findings(folder, parsed.ignore)
        coverage = read_coverage(folder, ending, bool(findings))
    for gap in (gap for gap in coverage.gaps if gap.code not in parsed.ignore):
        hints = gap.hint, f"if this is expected, pass --ignore {gap.code}"
        findings.append(replace(gap, hint="; ".join(filter(None, hints))))
    if not (findings or coverage.launches or NO_LAUNCH in parsed.ignore):
        findings.append(NOTHING_CHECKED)
    status, gpu = ending.status, destination.emulated.name
    facts: dict[str, object] = {"gpu": gpu, "status": status, "launches": coverage.launches}
    if coverage.machine_code_launches:
        facts |= {
            "machine_code_launches": coverage.machine_code_launches,
            "not_run": coverage.not_run,
        }
    show_findings(findings, facts, parsed)
    if limits := coverage.limits():
        print(f"crosswave: {limits}", file=sys.stderr)
    failure = f"; the program exited with {status}" if status else ""
    print(f"crosswave: {_summary(findings, coverage)}{failure}", file=sys.stderr)
    return status or int(bool(findings))


def _summary(findings: Sequence[Diagnostic], coverage: "Coverage") -> str:
    from crosswave.run.checking.coverage import were_checked

    checked = were_checked(coverage.launches)
    if findings:
        counts = Counter(finding.code for finding in findings).most_common()
        kinds = ", ".join(f"{count} {code}" for code, count in counts)
        return f"{len(findings)} finding{'s' * (len(findings) != 1)}: {kinds}; {checked}"
    if coverage.gaps:
        return f"{checked}, and the rest of the run was not"
    return f"the checks found nothing; {checked}" if coverage.launches else checked


def show_findings(
    findings: Sequence[Diagnostic], facts: dict[str, object], parsed: argparse.Namespace
) -> None:
    from crosswave.cli.views.caret import caret_text
    from crosswave.cli.views.records import findings_json
    from crosswave.cli.views.sarif import sarif

    sys.stderr.write("".join(map(caret_text, findings)))
    if parsed.json:
        write_report(parsed.json, findings_json(findings, facts).encode())
    if parsed.sarif:
        write_report(parsed.sarif, sarif(findings, Path.cwd(), facts).encode())
