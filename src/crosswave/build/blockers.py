"""Turns a failed step's errors into a list of what blocks it, each with a way forward."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from crosswave.build.messages import headline, missing_header, split_log
from crosswave.cuda import names
from crosswave.cuda.level import RELEASE_VARIABLE, Release
from crosswave.diagnostics import CrosswaveError, Diagnostic, Place
from crosswave.gpus.tables import read_table
from crosswave.toolchain.cache import cache_root

_MOST_OTHER_ERRORS = 20
_MOST_PLACES = 6
# What the linker puts around a refusal of `retarget`, which has a place of its own.
_REFUSAL = re.compile(r"^.*error: undefined \w+ symbol: __cw_refused (.*\n)(?:>>> .*\n)*\n?", re.M)
_PLACE = re.compile(r"^(?:In file included from )?([^\s>].*?):(\d+):", re.MULTILINE)
# How clang and the device's linker quote a name that CUDA or CCCL has for later GPUs.
_UNKNOWN_NAME = re.compile(
    r"(?:identifier|type name|named|unsupported:) '(\w+)'|symbol: __cuda_ptx_(\w+?)_is_(?:not|only)"
)
_DEVICE_CALL = re.compile(
    r"(?:call to|__host__ function) '(cuda[A-Z]\w*)'[\s\S]* (?:in|__host__ function from) "
    r"__(?:global|device)__ function|undefined hidden symbol: (cuda[A-Z]\w*)"
)
_DEVICE_LAUNCH = re.compile(r"reference to __global__ function|'__cudaPushCallConfiguration'")


class Blocker(NamedTuple):
    what: str
    hint: str


@contextmanager
def explained() -> Iterator[None]:
    """Adds the blockers to the failure of a tool."""
    try:
        yield
    except CrosswaveError as error:
        found = error.diagnostic
        blockers, log = _sort_out(found.log)
        if not blockers and not log:
            raise
        lines = [line for blocker in blockers for line in str(blocker).splitlines()]
        message = "\n  ".join([found.message, *lines])
        raise CrosswaveError(message, hint=found.hint, place=found.place, log=log) from error


def _sort_out(log: str) -> tuple[list[Diagnostic], str]:
    """The blockers, and the log without their repeats."""
    messages = split_log(_REFUSAL.sub(r"\1", log))
    errors = [m for m in messages if not re.search(r"\b(warning|remark): ", headline(m))]
    if missing_header(log):  # It has kept the repairs from being tried.
        errors = [m for m in errors if not _DEVICE_LAUNCH.search(headline(m))]
    places: dict[Blocker, list[Place | None]] = defaultdict(list)
    kept, others = [], 0
    for message in errors:
        if blocker := _recognise(message):
            places[blocker].append(_users_place(message))
        else:
            others += 1
        if len(places[blocker]) == 1 if blocker else others <= _MOST_OTHER_ERRORS:
            kept.append(message)
    if others > _MOST_OTHER_ERRORS:
        kept.append(f"({others - _MOST_OTHER_ERRORS} more errors are not shown)\n")
    return [_diagnostic(*entry) for entry in places.items()], "".join(kept)


@cache
def _rules() -> list[dict[str, str]]:
    return read_table(Path(__file__).with_name("tables") / "blockers.tsv")


def _recognise(message: str) -> Blocker | None:
    text = "\n".join([headline(message), *re.findall(r": note: .*", message)])
    text = message if text.startswith("<inline asm>") else text  # Its only clue is the quotation.
    if call := _DEVICE_CALL.search(text):
        return for_device_call(re.sub(r"(_v\d)?(_pt..)?$", "", call[1] or call[2]))
    title = headline(message)
    return _of_later_gpus(title) or _of_a_later_release(title) or _by_rule(text, _rules())


def for_header(name: str) -> Blocker | None:
    """This and the next two give the library or the feature that a name is of, if a rule has it."""
    return _of_a_feature(f"'{name}' file not found")


def for_library(name: str) -> Blocker | None:
    return _of_a_feature(f"cannot find -l{name}")


def for_name(name: str) -> Blocker | None:
    error = f"undeclared identifier '{name}'"
    return _of_later_gpus(error) or _of_a_feature(error)


def for_device_call(name: str) -> Blocker:
    """For a call of the runtime API, which the compiler has refused in device code."""
    what, function = f"device code calls {name}", names.library("runtime").functions.get(name)
    if function and function.device:
        return Blocker(f"{what}, which needs relocatable code", "compile with -rdc=true")
    if name.endswith("Synchronize"):
        return Blocker(
            f"{what}: as in CUDA 12, a kernel cannot wait for the kernels that it launches",
            "move what follows the call into a kernel, and launch that into cudaStreamTailLaunch",
        )
    return Blocker(f"{what}, which is only for the host", "make the call from the host")


def _of_a_feature(error: str) -> Blocker | None:
    return _by_rule(error, [rule for rule in _rules() if "{0}" not in rule["what"]])


def _of_later_gpus(error: str) -> Blocker | None:
    if match := _UNKNOWN_NAME.search(error):
        for row in names.rows(names.LATER_CAPABILITIES):
            if row.name in match.groups():
                return Blocker(f"{row.name} needs compute capability 9.0", row.note)
    return None


def _of_a_later_release(error: str) -> Blocker | None:
    name = match[1] if (match := _UNKNOWN_NAME.search(error)) else None
    if name and (first := names.later_names().get(name)):
        return Blocker(f"{name} came with CUDA {first}", way_to(first))
    return None


def way_to(release: Release) -> str:
    return f"build with --cuda-version {release}, or set {RELEASE_VARIABLE}={release}"


def _by_rule(text: str, rules: list[dict[str, str]]) -> Blocker | None:
    for rule in rules:
        if match := re.search(rule["pattern"], text):
            return Blocker(*(rule[key].format(*match.groups()) for key in ("what", "hint")))
    return None


def _users_place(message: str) -> Place | None:
    """An error inside one of our headers is put down to the user's line that led there."""
    own = _PLACE.findall(headline(message))
    chain, _, notes = message.partition(headline(message))
    for path, line in [*own, *_PLACE.findall(notes), *reversed(_PLACE.findall(chain))]:
        if not Path(path).is_relative_to(cache_root()) and Path(path).is_file():
            return Place(path, int(line))
    return None


def _diagnostic(blocker: Blocker, places: list[Place | None]) -> Diagnostic:
    known = list(dict.fromkeys(filter(None, places)))
    if len(known) < 2:
        return Diagnostic(blocker.what, blocker.hint, known[0] if known else None)
    first, *rest = known
    others = [str(place.line) if place.path == first.path else str(place) for place in rest]
    more = f" and {len(others) - _MOST_PLACES} more" if len(others) > _MOST_PLACES else ""
    also = f"(also at {', '.join(others[:_MOST_PLACES])}{more})"
    return Diagnostic(f"{blocker.what} {also}", blocker.hint, first)
