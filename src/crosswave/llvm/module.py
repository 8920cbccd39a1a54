"""A module of IR: reading, writing, linking and running passes."""

import ctypes
import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from crosswave.llvm.api import LlvmError, api, array, filled, message
from crosswave.llvm.builder import before
from crosswave.llvm.types import Type, array_of, pointer
from crosswave.llvm.values import FUNCTION_INDEX, Function, Linkage, Opcode, Value, Variable

_RETURN_STATUS = 2
_DEFAULT_EFFORT = 2
_USED = "llvm.compiler.used"


class Module(int):
    __slots__ = ()

    @property
    def functions(self) -> list[Function]:
        return list(map(Function, _chain(api.GetFirstFunction(self), api.GetNextFunction)))

    @property
    def variables(self) -> list[Variable]:
        return list(map(Variable, _chain(api.GetFirstGlobal(self), api.GetNextGlobal)))

    def function(self, name: str) -> Function:
        """0 if there is none."""
        return Function(api.GetNamedFunction(self, os.fsencode(name)) or 0)

    def variable(self, name: str) -> Variable:
        return Variable(api.GetNamedGlobal(self, os.fsencode(name)) or 0)

    def declare(self, name: str, type_: Type) -> Function:
        """The function of this name, which is added if need be."""
        return self.function(name) or Function(api.AddFunction(self, os.fsencode(name), type_))

    def retype(self, old: Function, type_: Type, *, for_users: Value | None = None) -> Function:
        """Replaces it by a function of this type, which may have more parameters.

        A pointer may be in another address space. `for_users` stands in for the function's address.
        """
        new = Function(api.AddFunction(self, b"", type_))
        new.take_place_of(old)
        api.SetFunctionCallConv(new, api.GetFunctionCallConv(old))
        for index in (FUNCTION_INDEX, *range(1, len(old.parameters) + 1)):
            count = api.GetAttributeCountAtIndex(old, index)
            for attribute in filled(api.GetAttributesAtIndex, count, old, index):
                api.AddAttributeAtIndex(new, index, attribute)
        api.SetSubprogram(new, api.GetSubprogram(old))
        for block in old.blocks:
            api.RemoveBasicBlockFromParent(block)
            api.AppendExistingBasicBlock(new, block)
        if new.is_defined:
            builder = before(new.entry)
            for was, now in zip(old.parameters, new.parameters, strict=False):
                was.replace_with(builder.cast(Opcode.ADDRSPACECAST, now, was.type))
        old.replace_with(for_users or new)
        old.erase()
        return new

    def add_variable(self, name: str, type_: Type, address_space: int = 0) -> Variable:
        return Variable(api.AddGlobalInAddressSpace(self, type_, os.fsencode(name), address_space))

    def copy_variable(self, old: Variable, type_: Type, address_space: int) -> Variable:
        """It takes the old one's name and properties, but not its value or its users."""
        new = self.add_variable("", type_, address_space)
        new.take_place_of(old)
        api.SetSection(new, os.fsencode(old.section))
        api.SetGlobalConstant(new, api.IsGlobalConstant(old))
        api.SetExternallyInitialized(new, api.IsExternallyInitialized(old))
        return new

    def keep(self, variables: Sequence[Variable]) -> None:
        """Keeps the optimiser from deleting or hiding them."""
        kept = [api.ConstPointerCast(v, pointer()) for v in variables if v.is_defined]
        if not kept:
            return
        if old := self.variable(_USED):
            kept += old.initializer.operands
            old.erase()
        self._list_as_used(_USED, kept)

    def stop_keeping(self, values: Iterable[Value]) -> None:
        gone = set(values)
        for name in (_USED, "llvm.used"):
            if old := self.variable(name):
                kept = [value for value in old.initializer.operands if value not in gone]
                old.erase()
                self._list_as_used(name, kept)

    def _list_as_used(self, name: str, kept: Sequence[int]) -> None:
        used = self.add_variable(name, array_of(pointer(), len(kept)))
        api.SetInitializer(used, api.ConstArray2(pointer(), array(kept), len(kept)))
        api.SetLinkage(used, Linkage.APPENDING)
        api.SetSection(used, b"llvm.metadata")

    def metadata(self, name: str) -> list[Value]:
        count = api.GetNamedMetadataNumOperands(self, name.encode())
        return list(map(Value, filled(api.GetNamedMetadataOperands, count, self, name.encode())))

    def size_of(self, type_: Type) -> int:
        return int(api.ABISizeOfType(api.GetModuleDataLayout(self), type_))

    def alignment_of(self, type_: Type) -> int:
        return int(api.ABIAlignmentOfType(api.GetModuleDataLayout(self), type_))

    def offset_of(self, struct: Type, index: int) -> int:
        return int(api.OffsetOfElement(api.GetModuleDataLayout(self), struct, index))

    def link(self, other: "Module") -> None:
        """That is the end of `other`. Its `linkonce` functions come only if they are wanted."""
        if api.LinkModules2(self, other):
            raise api.failure()

    def run(self, passes: str, only: Function | None = None) -> None:
        """`passes` are written as for `opt -passes`. With `only`, they are those of a function."""
        run = api.RunPassesOnFunction if only else api.RunPasses
        machine = _machine(api.GetTarget(self))
        if error := run(only or self, passes.encode(), machine, api.CreatePassBuilderOptions()):
            raise LlvmError(os.fsdecode(api.GetErrorMessage(error)))

    def verify(self) -> None:
        text = ctypes.c_void_p()
        if api.VerifyModule(self, _RETURN_STATUS, ctypes.byref(text)):
            raise LlvmError(message(text.value or 0))

    @property
    def bitcode(self) -> bytes:
        buffer = api.WriteBitcodeToMemoryBuffer(self)
        content = ctypes.string_at(api.GetBufferStart(buffer), api.GetBufferSize(buffer))
        api.DisposeMemoryBuffer(buffer)
        return content

    def __str__(self) -> str:
        return message(api.PrintModuleToString(self))


def parse(ir: bytes) -> Module:
    """Takes bitcode or text."""
    module, text = ctypes.c_void_p(), ctypes.c_void_p()
    if api.ParseIRInContext(api.context, _buffer(ir), ctypes.byref(module), ctypes.byref(text)):
        raise LlvmError(message(text.value or 0))
    return Module(module.value or 0)


def parse_lazily(bitcode: bytes) -> Module:
    """For a library. A function's body is read only if it is linked."""
    module = ctypes.c_void_p()
    if api.GetBitcodeModuleInContext2(api.context, _buffer(bitcode), ctypes.byref(module)):
        raise api.failure()
    return Module(module.value or 0)


@cache
def _machine(triple: bytes) -> int | None:
    """Passes ask it which values differ between lanes, and about address spaces."""
    if not triple.startswith(b"amdgcn"):
        return None
    for part in ("TargetInfo", "Target", "TargetMC"):
        getattr(api, f"InitializeAMDGPU{part}")()
    target = api.GetTargetFromName(b"amdgcn")
    return int(api.CreateTargetMachine(target, triple, b"", b"", _DEFAULT_EFFORT, 0, 0))


def _buffer(content: bytes) -> int:
    return int(api.CreateMemoryBufferWithMemoryRangeCopy(content, len(content), b""))


def _chain(item: int | None, following: Callable[[int], int | None]) -> list[int]:
    items = []
    while item:
        items.append(item)
        item = following(item)
    return items
