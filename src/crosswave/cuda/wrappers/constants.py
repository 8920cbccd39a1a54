"""Tables that pair NVIDIA's constants with HIP's, by name."""

import re
from collections.abc import Iterable

from crosswave.cuda import names
from crosswave.cuda.declarations import Enum, Enumerator, Macro
from crosswave.cuda.wrappers.catalogue import CudaLibrary
from crosswave.cuda.wrappers.rules import Refusal
from crosswave.cuda.wrappers.unit import Unit

Constant = Enumerator | Macro


class Constants:
    def __init__(self, library: CudaLibrary, unit: Unit) -> None:
        self._tables = [names.implemented(table) for table in library.tables]
        self._unit = unit
        self._written: dict[str, str] = {}

    def definitions(self) -> list[str]:
        return [f"CW_PAIRS({name}, {rows});" for rows, name in self._written.items()]

    def of_enum(self, cuda: str, hip: str) -> str:
        """The table's name. `hip` is the enum that takes the values, if they are no plain int."""
        return self._table(members_of(cuda), hip, cuda)

    def matching(self, pattern: str, hip: str) -> str:
        regex = re.compile(pattern)
        every: list[Constant] = []
        for table in self._tables:
            every += [*table.enumerators.values(), *table.macros.values()]
        return self._table([c for c in every if regex.fullmatch(c.name)], hip, pattern)

    def hip_enums(self, cuda: str) -> list[str]:
        """Those that hold a counterpart of one of this enum's members."""
        found = (self._unit.enum_of.get(self._unit.expanded(c.hip)) for c in members_of(cuda))
        return list(dict.fromkeys(filter(None, found)))

    def _table(self, constants: Iterable[Constant], hip: str, what: str) -> str:
        has = {constant: self._has_counterpart(constant, hip) for constant in constants}
        if not any(has.values()):
            raise Refusal(f"no value of {what} has a counterpart in {hip or 'HIP'}")
        rows = ", ".join(
            f"{{{c.name}, (long){c.hip}, nullptr}}" if has[c] else f'{{{c.name}, 0, "{c.name}"}}'
            for c in sorted(has, key=lambda c: not has[c])
        )
        return self._written.setdefault(rows, f"pairs_{len(self._written)}")

    def _has_counterpart(self, constant: Constant, hip: str) -> bool:
        name = self._unit.expanded(constant.hip)
        if name in self._unit.macros:
            return True
        return name in self._unit.enum_of and (not hip or self._unit.enum_of[name] in (hip, ""))


def members_of(enum: str) -> tuple[Enumerator, ...]:
    found = names.find_type(enum)
    assert isinstance(found, Enum)
    return found.enumerators
