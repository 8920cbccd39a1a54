"""Splits portable IR, so that a large file's kernels can be compiled as each is first launched.

Code objects share no variables. So a kernel gets one to itself only if it could not tell: the
others stay together with the variables, as the rest.
"""

from crosswave.llvm.api import api
from crosswave.llvm.graphs import closure
from crosswave.llvm.module import Module, parse
from crosswave.llvm.types import TypeKind
from crosswave.llvm.values import Function, Kind, Opcode, Value, Variable
from crosswave.retarget.job import SHARED
from crosswave.retarget.passes.constants import constant_variables

REST = "-"  # No kernel has this name.

_ESCAPED = Value(0)
_FORWARDING = {Opcode.GEP, Opcode.ADDRSPACECAST, Opcode.BITCAST, Opcode.PHI, Opcode.SELECT}
# In device code, a kernel's address is its number within one code object.
_TAKE_KERNELS = (
    "__cw_launch",
    "cudaLaunchDevice",
    "cudaGetParameterBufferV2",
    "cudaFuncGetAttributes",
)
# These compare an address with those of the `__constant__` variables.
_SEE_CONSTANTS = ("__cw_space_is_constant", "llvm.nvvm.isspacep.const", "llvm.nvvm.isspacep.global")
_READERS = ("llvm.memcpy", "llvm.memmove", "llvm.nvvm.ldg", "llvm.nvvm.ldu")


def part_of(nvvm: bytes, name: str) -> bytes | None:
    """The IR of that kernel alone, or of the `REST`. None if the kernel is in the rest."""
    module = parse(nvvm)
    tied = _tied(module)
    alone = [f for f in module.functions if f.is_kernel and f.is_defined and f not in tied]
    if name == REST:
        for kernel in alone:
            kernel.make_local()
    elif (kernel := module.function(name)) in alone:
        _hide_all_but(module, kernel)
    else:
        return None
    module.run("globaldce")
    return module.bitcode


def _hide_all_but(module: Module, kernel: Function) -> None:
    for variable in module.variables:
        if variable.name.startswith("llvm."):
            variable.erase()
    for item in (*module.variables, *module.functions):
        if item.is_defined and item != kernel:
            item.make_local()


def _tied(module: Module) -> set[Value]:
    """All that leads to state, or to an address that two kernels could compare or exchange."""
    functions = [function for function in module.functions if function.is_defined]
    roots: list[Value] = [f for f in functions if set(_holders(f)) - set(f.calls)]
    roots += filter(None, map(module.function, _TAKE_KERNELS))
    if roots:
        roots += [function for function in functions if _calls_pointers(function)]
    roots += [variable for variable in module.variables if _has_identity(variable)]
    if constant_variables(module):
        roots += filter(None, map(module.function, _SEE_CONSTANTS))
        roots += [function for function in functions if _tests_spaces_in_ptx(function)]
    return closure(roots, lambda item: (u.function if u.opcode else u for u in _holders(item)))


def _holders(item: Value) -> list[Value]:
    """The instructions and variables that name it. LLVM's own lists do not count."""
    found = closure(item.users, lambda u: () if u.opcode or u.kind == Kind.VARIABLE else u.users)
    return [
        user
        for user in found
        if user.opcode or (user.kind == Kind.VARIABLE and not user.name.startswith("llvm."))
    ]


def _callees(function: Function) -> list[Value]:
    return [item.callee for item in function.instructions() if item.opcode == Opcode.CALL]


def _tests_spaces_in_ptx(function: Function) -> bool:
    return any(c.kind == Kind.INLINE_ASSEMBLY and "isspacep" in str(c) for c in _callees(function))


def _calls_pointers(function: Function) -> bool:
    return any(c.kind not in (Kind.FUNCTION, Kind.INLINE_ASSEMBLY) for c in _callees(function))


def _has_identity(variable: Variable) -> bool:
    if variable.type.address_space == SHARED or variable.name.startswith("llvm."):
        return False
    if not api.IsGlobalConstant(variable) or api.IsExternallyInitialized(variable):
        return True
    is_text = api.GetUnnamedAddress(variable)
    return not is_text and _ESCAPED in closure([Value(variable)], _copies)


def _copies(address: Value) -> list[Value]:
    """Where the address goes next. It has `_ESCAPED` if it is used for more than reading."""
    found: list[Value] = []
    for user in address.users if address != _ESCAPED else ():
        if user.opcode in _FORWARDING or user.kind in (Kind.EXPRESSION, Kind.ARRAY):
            found.append(user if user.type.kind != TypeKind.INTEGER else _ESCAPED)
        elif user.opcode == Opcode.CALL and user.callee.kind == Kind.FUNCTION:
            found += _parameters(user, address)
        elif user.opcode == Opcode.RET:
            found += user.function.calls
        elif user.opcode != Opcode.LOAD and not user.name.startswith("llvm."):
            found.append(_ESCAPED)
    return found


def _parameters(call: Value, address: Value) -> list[Value]:
    callee = Function(call.callee)
    if not callee.is_defined:
        return [] if callee.name.startswith(_READERS) else [_ESCAPED]
    pairs = zip(call.arguments, callee.parameters, strict=False)
    return [parameter for argument, parameter in pairs if argument == address]
