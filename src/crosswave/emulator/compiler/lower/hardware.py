"""What a wave can ask of the hardware around it: the time, and its compute unit."""

from crosswave.emulator.compiler.builder import const
from crosswave.emulator.compiler.kernel_builder import ONCE, KernelBuilder
from crosswave.emulator.compiler.scalar import Op

# Where HW_ID, XCC_ID and HW_ID1 have the numbers of the compute unit and of its shader engine.
_UNIT_FIELDS = {4: ((8, 4), (13, 2)), 20: (), 23: ((10, 4), (18, 2))}
_READ_REAL_TIME = 0x83  # The one message that s_sendmsg_rtn is supported for.


def cycles(b: KernelBuilder) -> Op:
    return b.host("crosswave_clock", "i64", flags=ONCE)


def real_time(b: KernelBuilder) -> Op:
    return b.host("crosswave_wall_clock", "i64", flags=ONCE)


def answer_to(b: KernelBuilder, message: int) -> Op:
    if message != _READ_REAL_TIME:
        raise b.unsupported(f"the message {message} of s_sendmsg_rtn")
    return real_time(b)


def register_field(code: int) -> tuple[int, int, int]:
    """The register, first bit and width that s_getreg or s_setreg names."""
    return code & 63, code >> 6 & 31, (code >> 11 & 31) + 1


def read_register(b: KernelBuilder, code: int) -> Op:
    """Only the fields that say which compute unit this is have a value."""
    number, start, size = register_field(code)
    if number not in _UNIT_FIELDS:
        raise b.unsupported(f"the hardware register {number} of s_getreg")
    unit = b.cast("trunc", b.host("crosswave_unit", "i64", flags=ONCE), "i32")
    register = const("i32", 0)
    for field_start, field_size in _UNIT_FIELDS[number]:
        field = b.binary("shl", b.binary("and", unit, (1 << field_size) - 1), field_start)
        unit, register = b.binary("lshr", unit, field_size), b.binary("or", register, field)
    return b.binary("and", b.binary("lshr", register, start), (1 << size) - 1)
