"""The tables of instructions, and the match of an opcode against them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from crosswave.gpus.tables import read_table
from crosswave.retarget.ptx.syntax import Refusal

_FOLDER = Path(__file__).parent
_TYPE = re.compile(r"pred|[bus]\d+(x2)?|b?f\d+(x2)?|tf32|e\dm\d(x2)?")
_EVICTION_HINT = re.compile(r"\.L[12]::(evict_\w+|no_allocate|cache_hint|\d+B)")
_SAME_WITHOUT = re.compile(r"(?<=shared)::cta|(?<=sp)::ordered_metadata|(?<=param)::entry")
_WIDE_ACCESS = re.compile(r"^((?:ldu?|st)\..*)b128")


@dataclass(frozen=True)
class Choice:
    words: tuple[str, ...]
    is_optional: bool


@dataclass(frozen=True)
class Form:
    """One row of instructions.tsv, for one of its opcodes."""

    opcode: str
    modifiers: tuple[Choice, ...]
    types: tuple[Choice, ...]
    operands: tuple[str, ...]
    function: str
    passes_opcode: bool

    def takes(self, modifiers: list[str], types: list[str]) -> bool:
        """Modifiers may come in any order, as they may for NVIDIA's assembler."""
        left = list(modifiers)
        for choice in self.modifiers:
            if word := next((word for word in left if word in choice.words), None):
                left.remove(word)
            elif not choice.is_optional:
                return False
        pairs = zip(types, self.types, strict=False)
        return not left and len(types) == len(self.types) and all(t in c.words for t, c in pairs)


@dataclass(frozen=True)
class Match:
    form: Form
    modifiers: list[str]
    types: list[str]


@cache
def _column(table: str, key: str, value: str) -> dict[str, str]:
    rows = read_table(_FOLDER / f"{table}.tsv")
    return {name: row[value] for row in rows for name in row[key].split("|")}


def special_registers() -> dict[str, str]:
    return _column("registers", "register", "value")


def advice(name: str, otherwise: str = "write it in CUDA C++") -> str:
    """The way forward for an opcode's root or a special register."""
    return _column("refusals", "name", "advice").get(name, otherwise)


def _choices(cell: str) -> tuple[Choice, ...]:
    sets = _column("sets", "name", "words")
    choices = []
    for group in cell.split():
        names = group.removesuffix("?").split("|")
        words = tuple(word for name in names for word in sets.get(name, name).split("|"))
        choices.append(Choice(words, group.endswith("?")))
    return tuple(choices)


@cache
def forms() -> dict[str, list[Form]]:
    found: dict[str, list[Form]] = {}
    for row in read_table(_FOLDER / "instructions.tsv"):
        modifiers, types = _choices(row["modifiers"]), _choices(row["types"])
        function, star, _ = row["function"].partition("*")
        for opcode in row["opcodes"].split("|"):
            operands = tuple(row["operands"].split())
            form = Form(opcode, modifiers, types, operands, function, bool(star))
            found.setdefault(opcode, []).append(form)
    return found


def is_known(root: str) -> bool:
    return root in forms() or root in _column("refusals", "name", "advice")


def matches(opcode: str) -> Iterator[Match]:
    """The forms that an opcode may be. Its operands decide between them."""
    plain = _SAME_WITHOUT.sub("", _EVICTION_HINT.sub("", opcode))
    root, *suffixes = _WIDE_ACCESS.sub(r"\1v2.b64", plain).split(".")
    types = [word for word in suffixes if _TYPE.fullmatch(word)]
    modifiers = [word for word in suffixes if word not in types]
    fitting = [form for form in forms().get(root, ()) if form.takes(modifiers, types)]
    if not fitting:
        telling = (f".{word}" for word in re.split(r"\.|::", opcode)[1:] if is_known(f".{word}"))
        raise Refusal(f"'{opcode}' is not supported; {advice(next(telling, root))}")
    return (Match(form, modifiers, types) for form in fitting)
