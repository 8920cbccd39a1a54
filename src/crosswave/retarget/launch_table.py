"""Gives a whole program's kernels what the device runtime needs. See library/launch_queue.h."""

import os
import struct
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from crosswave.llvm import types
from crosswave.llvm.api import api
from crosswave.llvm.builder import Builder, before
from crosswave.llvm.module import Module
from crosswave.llvm.types import Type
from crosswave.llvm.values import Function, Linkage, Opcode, Value, Visibility, attribute_kind, zero
from crosswave.retarget.device_library import DeviceLibrary
from crosswave.retarget.job import GLOBAL
from crosswave.retarget.linking import link_unit
from crosswave.retarget.threads.call_graph import with_possible_callers

TABLE = "__cw_launch_table"

_VERSION = 1
_HEADER, _KERNEL = struct.Struct("<3I"), struct.Struct("<5I20x")
_QUEUE, _ERROR, _SET_ERROR = "cw_launch_queue", "cw_last_error", "cw_set_last_error"


class Argument(NamedTuple):
    offset: int
    size: int


def pack_arguments(module: Module, given: Iterable[tuple[Type, int, int]]) -> Iterator[Argument]:
    """As in CUDA's buffers of parameters. Each is a type, and a struct's attributes or 0."""
    end = 0
    for type_, in_memory, aligned in given:
        size = module.size_of(Type(api.GetTypeAttributeValue(in_memory)) if in_memory else type_)
        alignment = api.GetEnumAttributeValue(aligned) if in_memory else size
        offset = end + -end % alignment
        yield Argument(offset, size)
        end = offset + size


def find_parents(module: Module) -> list[str]:
    """The kernels that may need a queue. Optimisation can only make them fewer."""
    return [kernel.name for kernel in _kernels_that_reach(module, _QUEUE)]


def supply_device_runtime(module: Module, library: DeviceLibrary, parents: Sequence[str]) -> None:
    if not any(map(module.function, (_QUEUE, _ERROR, _SET_ERROR))):
        return
    for kernel in _kernels_that_reach(module, _ERROR):
        word = types.integer(32)
        clear = module.declare(_SET_ERROR, types.function_of(types.void(), [word]))
        _at_start(kernel).call(clear, zero(word))
    if module.function(_QUEUE):
        _add_queues(module, list(map(module.function, parents)))
    link_unit(module, library.unit("launch_state"))


def _kernels_that_reach(module: Module, name: str) -> list[Function]:
    callers = with_possible_callers(module, filter(None, [module.function(name)]))
    return [function for function in callers if function.is_kernel]


def _at_start(kernel: Function) -> Builder:
    return before(next(i for i in kernel.instructions() if i.opcode != Opcode.ALLOCA))


def _add_queues(module: Module, parents: Sequence[Function]) -> None:
    module.stop_keeping(function for function in module.functions if function.is_kernel)
    kernels = [f for f in module.functions if f.is_kernel and (f.users or f in parents)]
    # Those that nothing defines are left for the linker to report.
    kernels = [kernel for kernel in kernels if kernel.is_defined]
    _define_table(module, _table(module, kernels, parents))
    queue = types.pointer(GLOBAL)
    begin = module.declare("cw_set_launch_queue", types.function_of(types.void(), [queue]))
    for number, kernel in enumerate(kernels, 1):
        more = [queue] if kernel in parents else []
        type_ = types.function_of(types.void(), [*kernel.value_type.parameters, *more])
        address = api.ConstIntToPtr(api.ConstInt(types.integer(64), number, False), kernel.type)
        new = module.retype(kernel, type_, for_users=Value(address))
        if new.linkage == Linkage.LINKONCE_ODR:  # The library's own.
            api.SetLinkage(new, Linkage.WEAK_ODR)
        if more:
            _at_start(new).call(begin, new.parameters[-1])


def _table(module: Module, kernels: Sequence[Function], parents: Sequence[Function]) -> bytes:
    start, entries, rest = _HEADER.size + _KERNEL.size * len(kernels), b"", b""
    for kernel in kernels:
        arguments = list(pack_arguments(module, _parameters(kernel)))
        offsets = struct.pack(f"<{len(arguments)}I", *(each.offset for each in arguments))
        at, size = start + len(rest), sum(arguments[-1]) if arguments else 0
        entries += _KERNEL.pack(at + len(offsets), at, len(arguments), size, kernel in parents)
        name = os.fsencode(kernel.name)
        rest += offsets + name + bytes(4 - len(name) % 4)
    return _HEADER.pack(_VERSION, start + len(rest), len(kernels)) + entries + rest


def _parameters(kernel: Function) -> Iterator[tuple[Type, int, int]]:
    for index, parameter in enumerate(kernel.parameters, 1):
        kinds = map(attribute_kind, ("byref", "align"))
        in_memory, aligned = (api.GetEnumAttributeAtIndex(kernel, index, kind) for kind in kinds)
        yield parameter.type, in_memory, aligned


def _define_table(module: Module, content: bytes) -> None:
    value = Value(api.ConstStringInContext2(api.context, content, len(content), True))
    table = module.add_variable("", value.type, GLOBAL)
    if declared := module.variable(TABLE):
        declared.replace_with(table)
        declared.erase()
    table.rename(TABLE)
    api.SetInitializer(table, value)
    api.SetExternallyInitialized(table, True)
    api.SetVisibility(table, Visibility.PROTECTED)
    api.SetAlignment(table, 8)
    module.keep([table])
