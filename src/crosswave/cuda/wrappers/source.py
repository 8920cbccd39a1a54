"""Writes the generated parts of one library's source."""

import re
from collections.abc import Container, Iterator
from contextlib import suppress

from crosswave.cuda import names
from crosswave.cuda.advice import way_forward
from crosswave.cuda.c_types import Type
from crosswave.cuda.declarations import Function
from crosswave.cuda.wrappers.catalogue import CudaLibrary
from crosswave.cuda.wrappers.constants import Constants, members_of
from crosswave.cuda.wrappers.functions import Wrapper, definition, forwarded, head, unsupported
from crosswave.cuda.wrappers.interface import interface
from crosswave.cuda.wrappers.likeness import Likeness
from crosswave.cuda.wrappers.per_thread import per_thread_form
from crosswave.cuda.wrappers.rules import Refusal, Rules
from crosswave.cuda.wrappers.shapes import Kind, shape_of
from crosswave.cuda.wrappers.unit import Unit, name_of
from crosswave.cuda.wrappers.values import Values

_HOOK = re.compile(r"Status (convert|result|begin) ?\(.*")
_RUNTIME_CALL = re.compile(r"hip[A-Z]\w+")


class Source:
    """`exported` is what AMD's runtime has, which may be less than its headers declare."""

    def __init__(self, library: CudaLibrary, unit: Unit, exported: Container[str]) -> None:
        self._library, self._unit, self._exported = library, unit, exported
        self._rules, self._constants = Rules.of(library), Constants(library, unit)
        self._values = Values(Likeness(unit, self._rules), self._constants)
        self._status = shape_of(Type(library.status), names.find_type).name
        self._by_hand = {name_of(statement.text) for statement in unit.by_hand}
        self._hooks = [s.text for s in unit.by_hand if _HOOK.fullmatch(s.text)]
        self._functions = [
            f for t in library.tables for f in names.implemented(t).functions.values()
        ]
        self._served: dict[str, Function] = {}
        self.refused: dict[str, str] = {}
        self.exports = [f.name + end for f in self._functions for end in {"", f.per_thread}]

        results = self._results()
        self._convert_named_types()
        functions = [self._function(f, set(results)) for f in self._functions]
        functions += map(self._per_thread_form, self._functions)
        self.functions = [*filter(None, functions), *self._list_of_exports()]
        self.conversions = [
            *(f"static {hook};" for hook in self._hooks),
            *(f"static_assert({claim});" for claim in self._values.likeness.assertions),
            *self._constants.definitions(),
            *filter(None, results.values()),
            *self._name_of_status(),
            *self._values.functions.values(),
        ]

    def declarations(self) -> list[str]:
        library = self._library
        passes = "" if "finish" in self._by_hand else " { return status; }"
        return [
            *interface(library, self._unit.words),
            f"typedef {library.status} Status;",
            f"constexpr Status kInvalid = {library.invalid}, kUnknown = {library.unknown};",
            f"constexpr Status kUnsupported = {library.unsupported};",
            f"static inline Status finish(Status status){passes or ';'}",
        ]

    def _results(self) -> dict[str, str]:
        """A `result` for each of HIP's enums that has a counterpart of one of the statuses."""
        found = {}
        for hook in self._hooks:
            if match := re.match(r"Status result ?\((?:::)?(\w+)", hook):
                found[shape_of(Type(match[1]), self._unit.find_type).name] = ""
        for enum in self._constants.hip_enums(self._status):
            if enum not in found:
                pairs = self._constants.of_enum(self._status, enum)
                line = f"return finish(status_from({pairs}, hip));"
                found[enum] = definition(f"static inline Status result(::{enum} hip)", [line])
        return found

    def _name_of_status(self) -> Iterator[str]:
        if "name_of" in self._unit.words:
            lines = [
                f'if (status == {m.name}) return "{m.name}";' for m in members_of(self._status)
            ]
            yield definition(
                "static const char* name_of(Status status)", [*lines, "return nullptr;"]
            )

    def _convert_named_types(self) -> None:
        """For hand-written code. What cannot be converted is left to it."""
        tables = (*self._library.tables, *self._library.borrows)
        known = {
            row.name: row.hip
            for table in tables
            for row in names.implemented_rows(table)
            if row.declaration
        }
        counterparts: dict[str, set[str]] = {}
        for name, hip in known.items():
            if hip and name in self._unit.words | self._types_of(tables[0]):
                theirs = shape_of(Type(self._unit.expanded(hip)), self._unit.find_type)
                ours = shape_of(Type(name), names.find_type)
                if ours.kind == theirs.kind == Kind.RECORD:
                    counterparts.setdefault(ours.name, set()).add(theirs.name)
        due, seen = [Type(word) for word in sorted(self._unit.words & known.keys())], set[str]()
        while due:
            shape = shape_of(due.pop(), names.find_type)
            if shape.kind in (Kind.POINTER, Kind.ARRAY):
                due.append(shape.inner)
            elif not shape.name or shape.name not in seen:
                seen.add(shape.name)
                due += [field.type for field in shape.fields]
                is_enum = shape.kind == Kind.ENUM
                for hip in (
                    self._constants.hip_enums(shape.name)
                    if is_enum
                    else sorted(counterparts.get(shape.name, ()))
                ):
                    self._convert_both_ways(shape.name, hip)

    @staticmethod
    def _types_of(table: str) -> set[str]:
        return {*names.implemented(table).records, *names.implemented(table).typedefs}

    def _convert_both_ways(self, cuda: str, hip: str) -> None:
        likeness = self._values.likeness
        ours, theirs = likeness.shapes(Type(cuda), Type(hip))
        for to_hip, pair in ((True, (ours, theirs)), (False, (theirs, ours))):
            with suppress(Refusal):
                if not likeness.is_converted_by_hand(*pair):
                    self._values.write_function(cuda, hip, to_hip)

    def _function(self, function: Function, results: set[str]) -> str:
        chosen = self._rules.operand(function.name, "calls")
        if (chosen or function.name in self._by_hand) and not function.served:
            self.refused[function.name] = "the headers refuse it, as its row lacks `own`"
        if function.name in self._by_hand:
            self._served[function.name] = function
            return ""
        if self._rules.says(function.name, "lacking"):
            return definition(head(function, is_named=False), ["return kUnsupported;"])
        if self._rules.says(function.name, "forwarded"):
            return forwarded(function)
        if not (chosen or function.served):
            return unsupported(function, self._status, way_forward(function))
        callee = self._unit.expanded(chosen or function.hip)
        is_linked = callee in self._unit.defined or callee in self._exported
        try:
            if not self._unit.signatures(callee) or (
                _RUNTIME_CALL.fullmatch(callee) and not is_linked
            ):
                raise Refusal(f"this ROCm has no {callee}" if callee else "nothing defines it")
            text = Wrapper(self._values, self._status, function, callee).text(
                results, "begin" in self._by_hand
            )
        except Refusal as refusal:
            self.refused[function.name] = str(refusal)
            return unsupported(function, self._status, str(refusal))
        self._served[function.name] = function
        return text

    def _per_thread_form(self, function: Function) -> str:
        name = function.name + function.per_thread
        try:
            is_due = function.per_thread and name not in self._by_hand
            return per_thread_form(function, self._served) if is_due else ""
        except Refusal as refusal:
            self.refused[name] = str(refusal)
            text = unsupported(function, self._status, str(refusal))
            return "CW_API " + text.replace(function.name, name)

    def _list_of_exports(self) -> Iterator[str]:
        if "exported_function" in self._unit.words:
            since = {f.name + f.per_thread: f.per_thread_since for f in self._functions}
            since |= {f.name: f.since for f in self._functions}
            rows = ", ".join(f'{{"{name}", (void*){name}, {n}}}' for name, n in since.items())
            lines = [f"static const Export exports[] = {{{rows}}};"]
            lines += ["for (const Export& each : exports) {"]
            lines += ["  if (strcmp(each.name, name) == 0) return &each;", "}"]
            yield definition(
                "static const Export* exported_function(const char* name)",
                [*lines, "return nullptr;"],
            )
