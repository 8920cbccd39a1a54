"""Puts a variable behind a pointer, as host and device code both must for a managed one."""

from collections.abc import Callable
from functools import cache

from crosswave.llvm.api import api
from crosswave.llvm.builder import Builder, before
from crosswave.llvm.module import Module
from crosswave.llvm.types import Type
from crosswave.llvm.values import Function, Kind, Opcode, Value, Variable, zero

# crt/host_defines.h marks them so, as a section also shows on a declaration.
MANAGED_SECTION = ".crosswave.managed"

# Gives what a constant has become, in some function.
Computed = Callable[[Function], Value]
# Is told of a variable whose initial value holds the address, and of how to compute that value.
Holder = Callable[[Variable, Computed], None]


def managed_variables(module: Module) -> list[Variable]:
    return [variable for variable in module.variables if variable.section == MANAGED_SECTION]


def add_pointer(module: Module, variable: Variable) -> Variable:
    """It takes the variable's name, and the runtime fills it in."""
    name = variable.name
    pointer = module.add_variable("", variable.type, variable.type.address_space)
    pointer.take_place_of(variable)
    api.SetAlignment(pointer, module.alignment_of(variable.type))
    if variable.is_defined:
        api.SetInitializer(pointer, zero(variable.type))
        api.SetExternallyInitialized(pointer, True)
    variable.rename(f"{name}.managed")
    api.SetSection(variable, b"")
    return pointer


def use_pointer(
    variable: Variable, pointer: Variable, on_holder: Holder, starts: dict[Function, Value]
) -> None:
    """Each function loads the pointer once: at its entry, or before its instruction in `starts`."""

    def at_start(function: Function) -> Builder:
        if function not in starts:
            starts[function] = next(i for i in function.instructions() if i.opcode != Opcode.ALLOCA)
        return before(starts[function])

    def replace(old: Value, computed: Computed) -> None:
        for user in old.users:
            if user.opcode:
                for index, operand in enumerate(user.operands):
                    if operand == old:
                        api.SetOperand(user, index, computed(user.function))
            elif user.kind == Kind.VARIABLE:
                if not user.name.startswith(("llvm.", "__clang_")):
                    on_holder(Variable(user), computed)
            else:
                replace(user, rebuilt(user, old, computed))

    def rebuilt(constant: Value, old: Value, computed: Computed) -> Computed:
        @cache
        def compute(function: Function) -> Value:
            new = computed(function)
            operands = [new if operand == old else operand for operand in constant.operands]
            return with_operands(at_start(function), constant, operands)

        return compute

    replace(variable, cache(lambda function: at_start(function).load(variable.type, pointer)))


def with_operands(builder: Builder, constant: Value, operands: list[Value]) -> Value:
    """Instructions that compute a constant from those operands, in place of its own."""
    if constant.kind != Kind.EXPRESSION:
        aggregate = constant
        for index, (old, new) in enumerate(zip(constant.operands, operands, strict=True)):
            aggregate = aggregate if new == old else builder.insert(aggregate, new, index)
        return aggregate
    first, *rest = operands
    opcode = api.GetConstOpcode(constant)
    if opcode == Opcode.GEP:
        return builder.element(Type(api.GetGEPSourceElementType(constant)), first, rest)
    if rest:
        return Value(api.BuildBinOp(builder, opcode, first, *rest, b""))
    return builder.cast(opcode, first, constant.type)
