"""What lowering knows while it works through a program."""

from crosswave.binary.embedded_ir import CUDA_MARK, SCHEDULED_MARK, WIDE_WARP_MARK
from crosswave.diagnostics import CrosswaveError
from crosswave.emulator.compiler.abi import Context, function_address
from crosswave.emulator.compiler.builder import const
from crosswave.emulator.compiler.data import constant_pieces
from crosswave.emulator.compiler.kernel_builder import KernelBuilder
from crosswave.emulator.compiler.llvm.model import Module, Variable
from crosswave.emulator.compiler.llvm.types import SHARED, Type, align_up
from crosswave.emulator.compiler.lower.subnormals import read_modes
from crosswave.emulator.compiler.request import Request
from crosswave.emulator.compiler.scalar import FLOATS, Op

Leaves = list[Op]

_DYNAMIC_SHARED_ALIGNMENT = 64
_WIDEST_GAP, _ALL_GAPS = 64 << 10, 512 << 10


def scalar_type(type_: Type) -> str:
    return type_.kind if type_.kind in FLOATS else f"i{type_.bits}"


def leaf_types(type_: Type) -> list[str]:
    return [scalar_type(leaf) for _, leaf in type_.leaves]


class Scope(KernelBuilder):
    """A builder that also knows the module, and where its variables live."""

    def __init__(self, module: Module, request: Request) -> None:
        super().__init__(request)
        self.module = module
        self.callees = [request.kernel.name]
        self.modes = read_modes(module, request.kernel.name)
        self.program.host_flushes = self.modes.by_host
        marks = module.attributes_of(request.kernel.name).items()
        self.program.hides_idling = SCHEDULED_MARK in marks
        if CUDA_MARK in marks:
            self.program.warp_lanes = 64 if WIDE_WARP_MARK in marks else 32
        shared = [v for v in module.variables.values() if v.space == SHARED]
        # Between variables that are far apart, an index that is out of bounds reaches neither.
        gap = min(_WIDEST_GAP, _ALL_GAPS // (len(shared) + 1)) // 64 * 64 * request.is_observed
        self.program.shared_bytes = gap
        for variable in shared:
            if variable.initializer:
                # Aligned to a cache line, a row of lanes is one access and not two.
                alignment = max(variable.alignment, 64 if variable.type.size + gap >= 64 else 1)
                start = align_up(self.program.shared_bytes, alignment)
                self.program.shared[variable.name] = start, variable.type.size
                self.program.shared_bytes = start + variable.type.size + gap
        alignment = max([_DYNAMIC_SHARED_ALIGNMENT, *(variable.alignment for variable in shared)])
        self.program.shared_bytes = align_up(self.program.shared_bytes, alignment)

    def unsupported(self, what: str, hint: str = "") -> CrosswaveError:
        return CrosswaveError(
            f"the emulator does not support {what}",
            hint=hint or "write this part in plain C++, or run the program on a real GPU",
            place=self.module.place(self.location),
        )

    def place(self, location: str) -> str:
        return str(self.module.place(location) or "")

    def active(self) -> Op:
        return self.append(Op("active", "i1"))

    def address_of(self, name: str) -> Op:
        if name in self.request.data_offsets:
            return self.offset(self.context(Context.MODULE_DATA), self.request.data_offsets[name])
        variable = self.module.variables.get(name)
        if variable is None:
            return const("i64", function_address(name))
        if variable.space == SHARED:
            # Every `extern __shared__` array starts where the static ones end.
            start, _ = self.program.shared.get(name, (self.program.shared_bytes, 0))
            return const("i32", start)
        if name not in self.program.constants:
            self.program.constants[name] = self._library_constant(variable)
        return self.constant_data(name, self.program.constants[name])

    def _library_constant(self, variable: Variable) -> bytes:
        if not variable.is_constant or variable.initializer is None:
            raise self.unsupported(f"the variable '{variable.name}' of AMD's device libraries")
        data = bytearray(variable.type.size)
        for offset, piece in constant_pieces(variable.initializer):
            if not isinstance(piece, bytes):
                raise self.unsupported(f"pointers in the compiler's constant '{variable.name}'")
            data[offset : offset + len(piece)] = piece
        return bytes(data)
