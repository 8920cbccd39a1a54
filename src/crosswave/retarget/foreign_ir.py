"""Makes NVVM IR that a program wrote itself look as clang's does, which the passes expect."""

from collections.abc import Sequence

from crosswave.llvm import types
from crosswave.llvm.api import api
from crosswave.llvm.builder import before
from crosswave.llvm.module import Module, parse
from crosswave.llvm.types import TypeKind
from crosswave.llvm.values import Convention, Function, Linkage, Value, Variable
from crosswave.retarget.annotations import annotated
from crosswave.retarget.indirection import MANAGED_SECTION
from crosswave.retarget.job import CONSTANT, GLOBAL
from crosswave.retarget.linking import undefined

_TRIPLE, _LAYOUT = b"nvptx64-nvidia-cuda", b"e-i64:64-i128:128-v16:16-v32:32-n16:32:64"


def adopted(inputs: Sequence[bytes], libraries: Sequence[bytes], *, flushes: bool) -> bytes:
    """One module of bitcode, from text or bitcode. Libraries give only what is used."""
    whole, *others = map(_read, inputs)
    for module in others:
        whole.link(module)
    for module in map(_read, libraries):
        if not _is_libdevice(module):
            for function in (f for f in module.functions if f.is_defined and not f.is_local):
                api.SetLinkage(function, Linkage.LINKONCE_ODR)
            whole.link(module)

    if old := whole.function("llvm.cuda.syncthreads"):  # LLVM has dropped this name.
        old.replace_with(whole.declare("llvm.nvvm.barrier0", old.value_type))
        old.erase()
    for function in undefined(whole):
        _pass_structs_by_address(whole, function)
    for kernel, is_one in annotated(whole, "kernel"):
        if is_one.number:
            api.SetFunctionCallConv(kernel, Convention.PTX_KERNEL)
    for function in (f for f in whole.functions if not f.name.startswith("llvm.")):
        function.set_flag("convergent")
        function.set_attribute("target-cpu", "sm_80")
        if flushes:
            function.set_attribute("denormal-fp-math-f32", "preserve-sign,preserve-sign")
        if function.is_defined and not function.is_kernel:
            function.make_local()
    for variable, _ in annotated(whole, "managed"):
        api.SetSection(variable, MANAGED_SECTION.encode())
    for variable in filter(_has_name_for_host, whole.variables):
        api.SetLinkage(variable, Linkage.EXTERNAL)
        api.SetExternallyInitialized(variable, True)
    return whole.bitcode


def _read(ir: bytes) -> Module:
    """Text may come with the zero that ends a C string."""
    module = parse(ir if ir.startswith((b"BC", b"\xde\xc0")) else ir.rstrip(b"\0"))
    api.SetTarget(module, _TRIPLE)
    api.SetDataLayout(module, _LAYOUT)
    module.verify()
    return module


def _pass_structs_by_address(module: Module, old: Function) -> None:
    """That is how clang calls the device runtime, where NVVM passes a dim3 as a value."""
    kinds = old.value_type.parameters
    if old.name.startswith("llvm.") or all(kind.kind != TypeKind.STRUCT for kind in kinds):
        return

    def passed(call: Value, value: Value) -> Value:
        if value.type.kind != TypeKind.STRUCT:
            return value
        slot = before(call.function.entry).alloca(value.type)
        before(call).store(value, slot)
        return slot

    kinds = [types.pointer() if kind.kind == TypeKind.STRUCT else kind for kind in kinds]
    new = module.retype(old, types.function_of(old.value_type.result, kinds))
    for call in new.calls:
        given = [passed(call, value) for value in call.arguments]
        call.replace_with(before(call).call(new, *given))
        call.erase()


def _is_libdevice(module: Module) -> bool:
    """NVIDIA's is written for its own instructions. The pass `library` supplies those functions."""
    return bool((function := module.function("__nv_sinf")) and function.is_defined)


def _has_name_for_host(variable: Variable) -> bool:
    """In NVVM, even an internal one has."""
    is_changeable = variable.is_defined and not api.IsGlobalConstant(variable)
    is_in_memory = variable.type.address_space in (GLOBAL, CONSTANT)
    return is_changeable and is_in_memory and variable.linkage != Linkage.PRIVATE
