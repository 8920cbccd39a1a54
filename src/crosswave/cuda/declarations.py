"""What the `declaration` of a row says. It is C, with the row's own name left out:

    cudaError_t (void* p, cudaStream_t s = 0)    a function, with C++'s default arguments
    enum                                         an enumeration
    cudaMemcpyKind = 1                           one of its enumerators
    struct { size_t width; int flag : 1; }       a struct or a union; without braces, an opaque one
    typedef struct CUstream_st*                  another name for a type
    define 0x01                                  a macro; `define(x) ...` takes arguments

`typedef` before an enumeration or a record makes its tag a type's name in C too.

A function starts with `device` if device code may call it too, with -rdc.
Then may come `own`, if our library serves it although HIP has nothing like it, or
`refused`, if nothing serves it although `port` has a name for it. It may end with the driver's
version that brought it (`since 3020`), and with the suffix of its form for per-thread default
streams (`_ptsz`, or `_ptds since 7000`). Last comes `as SYMBOL`, if a later release gave the name
other parameters: that is the function of our library which has them.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

from crosswave.cuda.c_types import Field, Parameter, Reader, Signature, Type

__all__ = [
    "Declaration",
    "Enum",
    "Enumerator",
    "Field",
    "Function",
    "Macro",
    "Parameter",
    "Record",
    "Row",
    "Signature",
    "Type",
    "Typedef",
    "read_declaration",
]

_MACRO = re.compile(r"define(\(.*?\))?(?: (.*))?")
_ENUMERATOR = re.compile(r"(\w+) = (-?\w+)")
_TAG = re.compile(r"(typedef )?(enum|struct|union)( \{.*\})?")


class Row(NamedTuple):
    name: str
    hip: str
    note: str = ""
    header: str = ""
    declaration: str = ""


@dataclass(frozen=True)
class Declaration:
    name: str
    hip: str
    note: str
    header: str


@dataclass(frozen=True)
class Function(Declaration):
    """`aliases` are the macros that lead to it, as cuMemAlloc leads to cuMemAlloc_v2."""

    result: Type
    parameters: tuple[Parameter, ...]
    per_thread: str
    since: int
    per_thread_since: int
    device: bool
    own: bool
    served: bool
    symbol: str
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Enumerator(Declaration):
    enum: str
    value: int


@dataclass(frozen=True)
class Enum(Declaration):
    is_typedef: bool
    enumerators: tuple[Enumerator, ...] = ()


@dataclass(frozen=True)
class Record(Declaration):
    """An opaque one has None for its fields."""

    keyword: str
    is_typedef: bool
    fields: tuple[Field, ...] | None


@dataclass(frozen=True)
class Typedef(Declaration):
    type: Type


@dataclass(frozen=True)
class Macro(Declaration):
    parameters: str
    body: str


def read_declaration(row: Row) -> Declaration:
    common = row.name, row.hip, row.note, row.header
    if macro := _MACRO.fullmatch(row.declaration):
        return Macro(*common, macro[1] or "", macro[2] or "")
    if enumerator := _ENUMERATOR.fullmatch(row.declaration):
        return Enumerator(*common, enumerator[1], int(enumerator[2], 0))
    reader = Reader(row.declaration)
    is_typedef = reader.accept("typedef")
    found: Declaration
    if tag := _TAG.fullmatch(row.declaration):
        fields = reader.type().fields
        is_enum = tag[2] == "enum"
        found = (
            Enum(*common, is_typedef) if is_enum else Record(*common, tag[2], is_typedef, fields)
        )
    elif is_typedef:
        found = Typedef(*common, reader.declarator()[1])
    else:
        found = _function(row, reader)
    reader.expect("")
    return found


def _function(row: Row, reader: Reader) -> Function:
    device = reader.accept("device")
    own, refused = reader.accept("own"), reader.accept("refused")
    result, parameters = reader.type(), reader.parameters()
    since = _since(reader)
    per_thread = reader.take() if reader.peek() in ("_ptsz", "_ptds") else ""
    # Such a note names a HIP that is later than the one that the libraries are built on.
    is_in_hip = bool(row.hip) and not row.note.startswith("needs")
    served = own or (is_in_hip and not refused)
    common = row.name, row.hip, row.note, row.header
    versions = since, _since(reader)
    symbol = reader.take() if reader.accept("as") else ""
    return Function(*common, result, parameters, per_thread, *versions, device, own, served, symbol)


def _since(reader: Reader) -> int:
    return int(reader.take()) if reader.accept("since") else 0
