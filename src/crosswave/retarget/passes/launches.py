"""Turns each <<< >>> of device code into calls of the device runtime, library/launches.hip.

Clang writes it as on the host: a call that takes the configuration and, if that returns 0, a plain
call of the kernel. cuda/include/crt/device_runtime.h says how clang is brought to.
"""

from collections.abc import Iterator

from crosswave.llvm import blocks, types
from crosswave.llvm.api import api
from crosswave.llvm.builder import before
from crosswave.llvm.module import Module
from crosswave.llvm.types import Type
from crosswave.llvm.values import Opcode, Value, attribute_kind, constant, zero
from crosswave.retarget.device_library import unit_of
from crosswave.retarget.job import Job
from crosswave.retarget.launch_table import pack_arguments
from crosswave.retarget.linking import undefined

_RECORD_BYTES = 64  # Its size and its alignment.
_PER_THREAD = "_ptsz"


def run(job: Job) -> None:
    module = job.module
    if configure := module.function("__cudaPushCallConfiguration"):
        for call in configure.calls:
            _lower(module, call, _kernel_call(call))
    for function in undefined(module):
        if (plain := function.name.removesuffix(_PER_THREAD)) != function.name and unit_of(plain):
            function.replace_with(module.declare(plain, function.value_type))
            function.erase()


def _kernel_call(configuration: Value) -> Value:
    """It is the last call before the two paths join."""
    join, _ = blocks.successors(configuration.block)
    (last,) = (jump.block for jump in Value(join).users if jump.block != configuration.block)
    calls = (item for item in blocks.instructions(last) if item.opcode == Opcode.CALL)
    return [call for call in calls if not call.is_assembly_or_intrinsic][-1]


def _lower(module: Module, configuration: Value, launch: Value) -> None:
    def call_in_place_of(old: Value, name: str, *given: Value) -> None:
        type_ = types.function_of(types.void(), [value.type for value in given])
        before(old).call(module.declare(name, type_), *given)
        old.erase()

    described = list(_arguments(launch))
    places = list(pack_arguments(module, described))
    size = sum(places[-1]) if places else 0
    room = types.array_of(types.integer(8), _RECORD_BYTES + size)
    record = before(launch.function.entry).alloca(room, _RECORD_BYTES)

    configuration.replace_with(zero(configuration.type))
    call_in_place_of(configuration, "__cw_launch_configure", record, *configuration.arguments)
    builder = before(launch)
    for value, (type_, in_memory, _), place in zip(
        launch.arguments, described, places, strict=True
    ):
        address = builder.offset(record, _RECORD_BYTES + place.offset)
        if in_memory:
            builder.copy(address, value, place.size, 1)
        elif type_ == types.integer(1):
            builder.store(builder.resize(value, types.integer(8)), address)
        else:
            builder.store(value, address)
    call_in_place_of(
        launch, "__cw_launch", record, launch.callee, constant(types.integer(64), size)
    )


def _arguments(call: Value) -> Iterator[tuple[Type, int, int]]:
    for index, value in enumerate(call.arguments, 1):
        kinds = map(attribute_kind, ("byval", "align"))
        in_memory, aligned = (api.GetCallSiteEnumAttribute(call, index, kind) for kind in kinds)
        yield value.type, in_memory, aligned
