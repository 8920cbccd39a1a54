"""A parsed LLVM module."""

import re
from dataclasses import dataclass, field

from crosswave.diagnostics import Place
from crosswave.emulator.compiler.llvm.types import VOID, Type


@dataclass(slots=True)
class Operand:
    """By `kind`: local and global have a `name`; bits has `bits`; bytes has `data`; aggregate has
    `elements`; expression has an `instruction`; zero and undef have nothing more.
    """

    type: Type
    kind: str
    name: str = ""
    bits: int = 0
    data: bytes = b""
    elements: "list[Operand]" = field(default_factory=list)
    instruction: "Instruction | None" = None


@dataclass(slots=True)
class Instruction:
    """`detail` is a predicate, an atomic operation, or the text of inline assembly.

    A call's first operand is the callee. `pointee` is the type that a getelementptr steps through
    or an alloca holds.
    """

    opcode: str
    type: Type = VOID
    operands: list[Operand] = field(default_factory=list)
    name: str = ""
    flags: frozenset[str] = frozenset()
    detail: str = ""
    labels: list[str] = field(default_factory=list)
    indices: list[int] = field(default_factory=list)
    pointee: Type = VOID
    alignment: int = 1
    location: str = ""


@dataclass(slots=True)
class Parameter:
    """`by_reference` and `by_value` give the type behind a `byref` or `byval` pointer."""

    name: str
    type: Type
    by_reference: Type | None = None
    by_value: Type | None = None


@dataclass(slots=True)
class Definition:
    name: str
    result: Type
    parameters: list[Parameter]
    blocks: dict[str, list[Instruction]] = field(default_factory=dict)


@dataclass(slots=True)
class Variable:
    name: str
    type: Type
    space: int
    alignment: int
    is_constant: bool
    initializer: Operand | None


@dataclass
class Module:
    functions: dict[str, Definition] = field(default_factory=dict)
    variables: dict[str, Variable] = field(default_factory=dict)
    metadata: dict[str, str] = field(default_factory=dict)

    def place(self, location: str) -> Place | None:
        """Where the user wrote the code at a debug location, even if a header's is inlined."""
        places = []
        while location:
            scope = self._field(location, "scope")
            while scope and not self._field(scope, "file"):
                scope = self._field(scope, "scope")
            name = re.search(
                r'filename: "(.*?)"', self.metadata.get(self._field(scope, "file"), "")
            )
            if name:
                places.append(Place(name[1], int(self._field(location, "line") or 0)))
            location = self._field(location, "inlinedAt")
        own = (place for place in places if not _LIBRARY_HEADER.search(place.path))
        return next(own, places[-1] if places else None)

    def _field(self, node: str, name: str) -> str:
        match = re.search(rf"\b{name}: (!?\d+)", self.metadata.get(node, ""))
        return match[1] if match else ""


_LIBRARY_HEADER = re.compile(r"/(hip/amd_detail|lib/clang|include/c\+\+|[0-9a-f]{24})/")
