"""Checks the index of each access to a local array, and keeps a bad one from harming the stack."""

from crosswave.emulator.compiler.builder import Builder, const
from crosswave.emulator.compiler.observe.sites import Flag, Sites, observe
from crosswave.emulator.compiler.scalar import Op, bits_of


def check_local_access(b: Builder, sites: Sites, access: Op) -> None:
    """Only where the address is one variable's plus some offsets."""
    variables, offsets, terms = list[Op](), list[Op](), [access.args[0]]
    while terms:
        term = terms.pop()
        if term.opcode == "add" and _holds_variable(term):
            terms += term.args
        else:
            (variables if term.opcode == "private" else offsets).append(term)
    if len(variables) != 1:
        return
    variable, size = variables[0], bits_of(access.accessed_type) // 8
    offset = const("i32", 0)
    for term in offsets:
        offset = b.add(offset, term)
    is_outside = b.compare("uge", offset, max(variable.number - size + 1, 0))
    if is_outside.is_const and not is_outside.number:
        return
    site = sites.add(access.location, Flag.NONE if access.opcode == "load" else Flag.WRITES)
    site.size, site.extent = size, variable.number
    observe(b, "local", site, is_outside, offset)
    # As a product, it is seen to be aligned when the frame is laid out.
    grain = min(access.number or size, size & -size)
    elements = b.binary("lshr", b.select(is_outside, 0, offset), grain.bit_length() - 1)
    access.args[0] = b.offset(variable, b.binary("mul", elements, grain))


def _holds_variable(address: Op) -> bool:
    """Lowering keeps a pointer as the first operand of its sums."""
    while address.opcode == "add":
        address = address.args[0]
    return address.opcode == "private"
