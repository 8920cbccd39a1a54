"""Links the device code of several files."""

from collections.abc import Sequence

from crosswave.diagnostics import CrosswaveError
from crosswave.llvm.module import Module, parse
from crosswave.llvm.types import Type, TypeKind


def linked(files: Sequence[bytes]) -> bytes:
    """From bitcode to bitcode."""
    return linked_module(files).bitcode


def linked_module(files: Sequence[bytes]) -> Module:
    whole, *others = map(parse, files)
    for module in others:
        for function in module.functions:
            twin = whole.function(function.name)
            if not twin or twin.is_local or function.is_local:
                continue
            if twin.is_kernel or function.is_kernel:  # Other files only take its address.
                continue
            if twin.value_type != function.value_type and not (
                twin.is_defined and function.is_defined
            ):
                _check(twin.value_type, function.value_type, function.name)
        whole.link(module)
    return whole


def _check(first: Type, second: Type, name: str) -> None:
    """Each file names its structs anew, so those are compared by their fields."""
    if _shape(first) != _shape(second):
        raise CrosswaveError(
            f"two files differ in how they pass the arguments or the result of {name}",
            hint="declare it alike in both, and compile both in one language with this Crosswave",
        )


def _shape(type_: Type) -> object:
    match type_.kind:
        case TypeKind.FUNCTION:
            return [_shape(part) for part in (type_.result, *type_.parameters)]
        case TypeKind.STRUCT:
            return [_shape(field) for field in type_.fields]
        case TypeKind.ARRAY:
            return type_.length, _shape(type_.element)
    return type_
