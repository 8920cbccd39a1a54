"""The views of one whole file: its listing, and its code objects as files."""

import argparse
from pathlib import Path

from crosswave.binary.inspection.details import Examiner
from crosswave.binary.inspection.extraction import extract
from crosswave.binary.inspection.targets import group_by_target
from crosswave.binary.regions import naming
from crosswave.cli.inspection import records, tables
from crosswave.cli.inspection.scope import check_matched, choose_depth, examine, open_code
from crosswave.cli.terminal import Terminal

_HELD_KERNELS = 5000


def show_file(path: Path, options: argparse.Namespace, examiner: Examiner) -> None:
    codes = open_code(path, options.target)
    with naming(path):
        groups = group_by_target(codes)
        kernels = sum(group.kernel_count for group in groups)
        depth = choose_depth(options, codes, kernels)
    details = examine(path, codes, examiner, depth)
    is_short = kernels <= _HELD_KERNELS or bool(examiner.patterns) or not depth.kernels
    if is_short:  # Then an error comes before any output.
        details = iter(list(details))
        check_matched(examiner, path)
    if options.json:
        records.print_listing(path, groups, details, depth.omitted, indent=2 if is_short else None)
        return
    tables.show_listing(path, groups, details, in_full=bool(examiner.patterns))
    for note in depth.omitted:
        Terminal().note(tables.printable(note))


def show_extraction(path: Path, options: argparse.Namespace) -> None:
    codes = open_code(path, options.target, verify_all=True)
    with naming(path):
        written = list(extract(codes, path.name, Path(options.extract)))
    if options.json:
        files = zip(codes, written, strict=True)
        objects = [records.identity(code) | {"path": str(file)} for code, file in files]
        records.print_record({"file": str(path), "code_objects": objects})
    else:
        print("\n".join(map(str, written)))
