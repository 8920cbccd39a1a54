"""Runs as JSON. docs/bench.md specifies it, and every later release must read version 1."""

import json
import types
from dataclasses import MISSING, asdict, fields, is_dataclass
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from crosswave.bench.results import Result, Run
from crosswave.diagnostics import CrosswaveError, Place

VERSION = 1

_MOST_BYTES = 16 << 20
_LEAST, _MOST = 1e-15, 1e21  # Far beyond any time, count or rate, and safe to divide.
_HINT = "give a file that 'crosswave bench --save' wrote"


def to_json(runs: list[Run]) -> str:
    records = [
        asdict(run) | {"results": [_result_record(run, result) for result in run.results]}
        for run in runs
    ]
    return json.dumps({"version": VERSION, "runs": records}, indent=2) + "\n"


def _result_record(run: Run, result: Result) -> dict[str, object]:
    """With what follows from the samples, for other programs. Reading works those out again."""
    if not result.samples:
        return asdict(result)
    return asdict(result) | {
        "seconds": result.seconds,
        "spread": result.spread,
        "gflops": result.operations / result.seconds / 1e9,
        "gb_per_second": result.bytes / result.seconds / 1e9,
        "share_of_peak": run.share_of_peak(result),
    }


def read_runs(path: Path) -> list[Run]:
    place = Place(str(path))
    with path.open("rb") as file:
        data = file.read(_MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        raise CrosswaveError(f"it is over {_MOST_BYTES >> 20} MiB", hint=_HINT, place=place)
    try:
        document = _document(data)
        version = _convert(_member(document, "version", "the file"), int, "version")
        if version > VERSION:
            raise CrosswaveError(
                f"its format is version {version}, and this Crosswave reads up to {VERSION}",
                hint="upgrade Crosswave",
                place=place,
            )
        runs = list(_convert(_member(document, "runs", "the file"), tuple[Run, ...], "runs"))
        _check(runs)
    except json.JSONDecodeError as error:
        place = Place(str(path), error.lineno, error.colno)
        raise CrosswaveError(f"this is not JSON: {error.msg}", hint=_HINT, place=place) from error
    except (ValueError, RecursionError) as error:
        raise CrosswaveError(f"cannot read it: {error}", hint=_HINT, place=place) from error
    return runs


def _document(data: bytes) -> object:
    """It may have been pasted, with a title above it or a code fence around it."""
    text = data.decode(json.detect_encoding(data), errors="replace")
    document, end = json.JSONDecoder().raw_decode(text, max(text.find("{"), 0))
    if "{" in text[end:]:
        raise ValueError("it holds more than one JSON document")
    return document


def _check(runs: list[Run]) -> None:
    if not runs:
        raise ValueError("it has no runs")
    for result in (result for run in runs for result in run.results):
        if not (result.samples or result.error) or not all(result.samples) or not result.work:
            raise ValueError(f"{result.name} lacks its time or its amount of work")


def _member(record: object, key: str, where: str) -> Any:  # noqa: ANN401
    if not isinstance(record, dict) or key not in record:
        raise ValueError(f"{where} has no '{key}'")
    return record[key]


def _convert(value: Any, kind: Any, where: str) -> Any:  # noqa: ANN401
    """The value as the annotated type. Keys that a later release adds are passed over."""
    origin, inner = get_origin(kind), get_args(kind)
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
        given = [
            f for f in fields(kind) if f.name in value or f.default is f.default_factory is MISSING
        ]
        return kind(
            **{
                f.name: _convert(_member(value, f.name, where), f.type, f"{where}.{f.name}")
                for f in given
            }
        )
    if origin is types.UnionType:
        return None if value is None else _convert(value, inner[0], where)
    if origin is tuple and isinstance(value, list):
        return tuple(_convert(item, inner[0], f"{where}[{n}]") for n, item in enumerate(value))
    if origin is dict and isinstance(value, dict):
        return {key: _convert(item, inner[1], f"{where}[{key!a}]") for key, item in value.items()}
    if kind in (int, float) and type(value) in (int, float):
        if value == 0 or _LEAST <= value <= _MOST:
            return kind(value)
    elif kind is str and isinstance(value, str):
        return "".join(c if c.isprintable() else " " for c in value)
    elif type(value) is kind or (origin is Literal and value in inner):
        return value
    raise ValueError(f"{where} cannot be {json.dumps(value):.40}")
