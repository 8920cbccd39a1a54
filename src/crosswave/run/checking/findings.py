"""Turns the checkers' records (emulator/checks/report.cpp) into findings, one for each place."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from crosswave.binary.library_files import is_library_file
from crosswave.diagnostics import Diagnostic, Place
from crosswave.gpus.tables import read_table
from crosswave.run.checking.places import Places, is_silenced_at, with_excerpt
from crosswave.run.checking.session import Record, files_by_process, read_records

HINTS = {row["code"]: row["hint"] for row in read_table(Path(__file__).with_name("kinds.tsv"))}

_RACES = ("race", "stream-race", "host-race")
_NO_LINES = "; to see the host's line, build the program under --check, or with -g"
_NO_KERNEL_LINES = "; to see the kernel's line, build the program here, or with -lineinfo"
_NAMES = {
    "variable": "the variable",
    "shared": "the shared variable",
    "static shared": "static shared memory",
    "dynamic shared": "dynamic shared memory",
    "local": "a local array",
    "scratch": "a thread's scratch memory",
    "kernel heap": "an allocation from a kernel's malloc",
    "registered": "registered host memory",
    "imported": "another process's allocation",
    "argument": "the NumPy array",
}
_LONGEST_NAME = 120


def read_findings(folder: Path, ignored: Collection[str]) -> list[Diagnostic]:
    files = files_by_process(folder, "findings")
    return findings_in((r for path in files for r in read_records(path) if r), ignored)


def findings_in(found: Iterable[Record], ignored: Collection[str]) -> list[Diagnostic]:
    records = [r for r in found if r["code"] not in ignored and not _is_a_librarys_affair(r)]
    places = Places(party for record in records for party in _parties(record))
    by_line: dict[tuple[str, Place | str], Record] = {}
    racing = set()
    for record in (_in_source_order(record, places) for record in records):
        code = record["code"]
        both = [places.of(party) for party in list(_parties(record))[: 1 + (code in _RACES)]]
        racing |= {replace(place, column=0) for place in both if place and code == "race"}
        if not any(is_silenced_at(code, place) for place in both):
            line = replace(both[0], column=0) if both[0] else str(record["party"])
            first = by_line.setdefault((code, line), record)
            if first is not record:
                first |= {key: first[key] + record[key] for key in ("count", "bytes")}
    return [
        _finding(record, places)
        for (code, line), record in by_line.items()
        if code != "uninitialized" or line not in racing  # It only came before the write.
    ]


def _is_a_librarys_affair(record: Record) -> bool:
    """Nothing that the user writes can change how a library's kernel uses its shared memory."""
    if record["code"] != "race" or "shared" not in record["allocation"]["kind"]:
        return False
    return all(is_library_file(record[key]["place"]["path"]) for key in ("party", "other"))


def _parties(record: Record) -> Iterator[Record]:
    allocation = record["allocation"] or {}
    everyone = record["party"], record["other"], allocation.get("freer"), allocation.get("maker")
    return filter(None, everyone)


def _in_source_order(record: Record, places: Places) -> Record:
    """Chance decides which party to a race comes second, so the later line stands for both."""
    if record["code"] != "race":
        return record
    first, second = (places.of(record[key]) for key in ("party", "other"))
    if first and second and (first.path, first.line) < (second.path, second.line):
        return record | {"party": record["other"], "other": record["party"]}
    return record


def _finding(record: Record, places: Places) -> Diagnostic:
    code, party, other = record["code"], record["party"], record["other"]
    address, allocation = record["address"], record["allocation"]
    place = places.of(party)
    notes = [
        located(_with_who(each["deed"], each), places.of(each))
        for each in list(_parties(record))[1:]
    ]
    if party["place"] and (launch := places.of_call(party)) and launch != place:
        notes.append(located("launched here", launch))
    details = {
        **_party_details(party),
        "address": None if address is None or _is_local(allocation) else f"{address:#x}",
        "allocation": allocation and allocation_details(allocation, address),
        "other": other and {**_party_details(other), **_place_details(places.of(other))},
    }
    hint = record["hint"] or HINTS[code]
    if not (place and place.line):
        hint += _NO_KERNEL_LINES if party["block"] else _NO_LINES
    return replace(
        located(_message(record, places), place), severity="error", code=code, hint=hint,
        notes=tuple(note for note in notes if note.place or code in _RACES), details=details,
    )  # fmt: skip


def _message(record: Record, places: Places) -> str:
    code, party, other = record["code"], record["party"], record["other"]
    if code == "leak":
        leaked = f"{record['count']} allocations of {record['bytes']} bytes in all are"
        leaked = leaked if record["count"] > 1 else f"{name_of(record['allocation'])} is"
        return _with_who(f"{leaked} never freed", party)
    message = _with_who(party["deed"], party)
    if code in _RACES:
        subject = f"{message}," if party["kernel"] else message
        subject += " by the host" if code == "host-race" else ""
        where = f" at {line}" if (line := _line(places.of(other))) else ""
        lacking = "" if code == "race" else " in a stream that it has not waited for"
        message = f"{subject} races with a {other['deed']}{where}{lacking}"
    if record["address"] is None:
        return message
    return f"{message}: {_where(record['address'], record['allocation'])}"


def located(message: str, place: Place | None) -> Diagnostic:
    place, excerpt = with_excerpt(place)
    return Diagnostic(message, place=place, severity="note", excerpt=excerpt)


def _line(place: Place | None) -> str:
    return str(replace(place, column=0)) if place else ""


def short_name(kernel: str) -> str:
    """Without its parameters, and cut short if templates make it long."""
    name = kernel.removeprefix("void ")
    depth = 0
    for index in reversed(range(len(name) if name.endswith(")") else 0)):
        depth += {")": 1, "(": -1}.get(name[index], 0)
        if not depth:
            name = name[:index]
            break
    return name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}..."


def _with_who(text: str, party: Record) -> str:
    kernel = [f"in kernel {short_name(party['kernel'])}"] if party["kernel"] else []
    indices = [f"{key} {tuple(party[key])}" for key in ("block", "thread") if party[key]]
    return ", ".join([text, *kernel, *indices])


def name_of(allocation: Record) -> str:
    kind, name = allocation["kind"], _plain_name(allocation)
    what = _NAMES.get(kind, f"a {kind} allocation") + (f" '{name}'" if name else "")
    return f"{what} of {allocation['size']} bytes"


def _plain_name(allocation: Record) -> str:
    """A function's variables carry its name."""
    return str(allocation["name"].rpartition("::")[2])


def _is_local(allocation: Record | None) -> bool:
    return bool(allocation and allocation["kind"] in ("local", "scratch"))


def _offset(address: int, allocation: Record) -> int:
    return int((address - allocation["start"] + 2**63) % 2**64 - 2**63)


def _where(address: int, allocation: Record | None) -> str:
    if not allocation:
        return f"address {address:#x}"
    byte = f"byte {_offset(address, allocation)} of {name_of(allocation)}"
    return byte if _is_local(allocation) else f"address {address:#x} is {byte}"


def _party_details(party: Record) -> Record:
    return {"kernel": party["kernel"] or None, "block": party["block"], "thread": party["thread"]}


def _place_details(place: Place | None) -> Record:
    return {"path": place and place.path, "line": place and place.line}


def allocation_details(allocation: Record, address: int) -> Record:
    return {
        "kind": allocation["kind"],
        "name": _plain_name(allocation) or None,
        "size": allocation["size"],
        "offset": _offset(address, allocation),
    }
