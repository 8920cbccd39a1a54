"""Takes one kernel out of its module, and leaves it the variables of the original."""

from crosswave.diagnostics import CrosswaveError
from crosswave.llvm import types
from crosswave.llvm.api import api
from crosswave.llvm.module import Module
from crosswave.llvm.values import Kind, Linkage, Opcode, Value, Variable, Visibility, zero
from crosswave.retarget.indirection import Computed, add_pointer, use_pointer
from crosswave.retarget.job import CONSTANT, GLOBAL
from crosswave.retarget.launch_table import TABLE

# Each module has these for itself.
_OWN = ("llvm.", "__cw_", "__hip_cuid_", "__clang_")


def isolate(module: Module, kernel: str, exported: set[str]) -> list[str]:
    """Keeps that kernel alone, and gives the variables that it shares with the original.

    In the place of each it has a pointer of the same name, for the library to fill in. `exported`
    are the symbols that the original's machine code has.
    """
    module.run("function(sroa),globalopt")  # It finds the variables that no kernel changes.
    named = {v.name for v in module.variables if api.IsExternallyInitialized(v)} & exported
    for variable in filter(_is_shared, module.variables):
        api.SetInitializer(variable, None)
        api.SetComdat(variable, None)
        api.SetLinkage(variable, Linkage.EXTERNAL)
    _keep_only(module, kernel)
    if _has_function_pointers(module):
        raise CrosswaveError("it uses function pointers or virtual functions")
    if (table := module.variable(TABLE)) and table.users:
        raise CrosswaveError("it launches kernels")
    shared = [v for v in module.variables if not v.is_defined and _is_shared(v)]
    names = [variable.name for variable in shared]
    if not named.issuperset(names):
        raise CrosswaveError(
            "it uses a static variable, which the host cannot name",
            hint="declare that __device__ in a named or the global namespace, without static",
        )
    module.keep([_pointer_to(module, variable) for variable in shared])
    return names


def _is_shared(variable: Variable) -> bool:
    may_change = api.IsExternallyInitialized(variable) or not api.IsGlobalConstant(variable)
    in_memory = variable.type.address_space in (GLOBAL, CONSTANT)
    return may_change and in_memory and not variable.name.startswith(_OWN)


def _keep_only(module: Module, kernel: str) -> None:
    for variable in module.variables:
        if variable.name in ("llvm.used", "llvm.compiler.used"):
            variable.erase()
        elif variable.is_defined and not variable.name.startswith("__cw_"):
            variable.make_local()
    for function in module.functions:
        # The emulator puts its own function in the place of some that start so.
        if (
            function.is_defined
            and function.name != kernel
            and not function.name.startswith("__cw_")
        ):
            function.make_local()
    module.run("globaldce,thinlto-pre-link<O1>,globaldce")


def _has_function_pointers(module: Module) -> bool:
    """The original's functions would not run rightly in the twin, nor the twin's in it."""
    for function in module.functions:
        if function.is_defined and not function.is_kernel and function.users != function.calls:
            return True
        for call in (i for i in function.instructions() if i.opcode == Opcode.CALL):
            if call.callee.kind not in (Kind.FUNCTION, Kind.INLINE_ASSEMBLY):
                return True
    return False


def _pointer_to(module: Module, variable: Variable) -> Variable:
    pointer = variable
    if variable.value_type != types.pointer(GLOBAL):  # If it is, it leads to a managed variable.
        pointer = add_pointer(module, variable)
        use_pointer(variable, pointer, _refuse_holder, {})
        variable.replace_with(Value(api.GetPoison(variable.type)))
        variable.erase()
    api.SetInitializer(pointer, zero(pointer.value_type))
    api.SetExternallyInitialized(pointer, True)
    api.SetVisibility(pointer, Visibility.PROTECTED)
    return pointer


def _refuse_holder(_: Variable, __: Computed) -> None:
    raise CrosswaveError("a constant of its holds the address of a variable")
