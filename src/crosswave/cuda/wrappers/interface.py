"""NVIDIA's declarations for the inside of a library, where they share a file with HIP's.

The public headers cannot serve: they turn the names of the shared headers into NVIDIA's.
"""

from collections.abc import Iterable, Iterator
from itertools import product

from crosswave.cuda import names
from crosswave.cuda.c_text import type_lines
from crosswave.cuda.c_types import Type
from crosswave.cuda.declarations import Enum, Macro, Record, Typedef
from crosswave.cuda.level import Release
from crosswave.cuda.wrappers.catalogue import CudaLibrary
from crosswave.cuda.wrappers.functions import head


def interface(library: CudaLibrary, words: set[str]) -> list[str]:
    """The library's own, and those of others that these need or that are among the words."""
    own = [names.implemented(table) for table in library.tables]
    functions = [function for table in own for function in table.functions.values()]
    wanted = [name for t in own for name in (*t.enums, *t.records, *t.typedefs)]
    macros = [macro for table in own for macro in table.macros.values()]
    for table in map(names.implemented, library.borrows):
        wanted += sorted(words & {*table.enums, *table.records, *table.typedefs})
        wanted += [member.enum for member in table.enumerators.values() if member.name in words]
        macros += [macro for macro in table.macros.values() if macro.name in words]
    for function in functions:
        wanted += _names_in([function.result, *(p.type for p in function.parameters)])
    # Only constants: a macro that renames a function or a type would rename hand-written ones.
    renamed = {function.name for function in functions}
    lines = [
        f"#undef {macro.name}\n#define {macro.name} {_value(macro, library)}"
        for macro in macros
        if not macro.parameters and macro.body not in renamed and macro.name not in renamed
    ]
    prototypes = [f"CW_API {head(function, is_named=False)};" for function in functions]
    return [*type_lines(_closure(wanted)), *lines, *prototypes]


def _value(macro: Macro, library: CudaLibrary) -> str:
    """A library learns its version as it is linked."""
    value = macro.body
    if "_VER" in macro.name:
        for release, table in product(Release, (*library.tables, *library.borrows)):
            for row in (row for row in names.changes(table, release) if row.name == macro.name):
                later = row.declaration.removeprefix("define ")
                value = f"(CW_CUDA_VERSION >= {release.number} ? {later} : {value})"
    return value


def _names_in(types: Iterable[Type]) -> list[str]:
    return [named.name for type_ in types for named in type_.mentions()]


def _closure(wanted: list[str]) -> Iterator[Enum | Record | Typedef]:
    due, seen = wanted[::-1], set[str]()
    while due:
        if (name := due.pop()) not in seen and (found := names.find_type(name)):
            seen.add(name)
            yield found
            if isinstance(found, Typedef):
                due += _names_in([found.type])
            elif isinstance(found, Record):
                due += _names_in(field.type for field in found.fields or ())
