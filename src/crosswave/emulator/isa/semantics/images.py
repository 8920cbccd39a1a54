"""Images and typed buffers. Formats are known only at run time, so device/images.cpp has them."""

from crosswave.emulator.compiler.builder import const
from crosswave.emulator.compiler.kernel_builder import WITH_CONTEXT
from crosswave.emulator.compiler.scalar import Op
from crosswave.emulator.isa.instruction import Instruction, Operand, parse_operand
from crosswave.emulator.isa.semantics.vector_memory import buffer_place
from crosswave.emulator.isa.values import ZERO
from crosswave.emulator.isa.wave import Wave

_IS_SAMPLED, _COUNTS_TEXELS, _GATHERS, _CHANNEL = 2, 4, 8, 16
_LINE, _VOLUME, _LINES = 8, 10, 12  # Types of image.
_MOST_ADDRESSES = 9  # Two derivatives and a coordinate, for each of three axes.
_CHANNELS = 4


def _call(w: Wave, name: str, type_: str, *args: Op) -> Op:
    return w.only_in(w.running, Op("host", type_, list(args), name=name, flags=WITH_CONTEXT))


def _read(w: Wave, name: str, request: int, channels: list[int], *args: Op) -> list[Op]:
    pairs = sorted({channel // 2 for channel in channels})
    read = {n: w.halves(_call(w, name, "i64", const("i32", request | n), *args)) for n in pairs}
    return [read[channel // 2][channel % 2] for channel in channels]


def _pairs(w: Wave, values: list[Op]) -> list[Op]:
    return [w.join(*values[n : n + 2], is_number=False) for n in range(0, len(values), 2)]


def _texel(w: Wave, source: Operand, channels: list[int]) -> list[Op]:
    given = dict(zip(channels, w.dwords(source), strict=False))
    return _pairs(w, [given.get(channel, ZERO) for channel in range(_CHANNELS)])


def _coordinates(w: Wave, instruction: Instruction, operand: Operand, type_: Op) -> list[Op]:
    if w.generation < 10:  # The instruction names only the first of them.
        first = int(operand.registers[0][1:])
        operand = parse_operand(f"v[{first}:{first + _MOST_ADDRESSES - 1}]")
    given = [*w.dwords(operand), *[ZERO] * _MOST_ADDRESSES]
    if instruction.name != "image_sample_d":
        return given[:3]
    # Derivatives come first. They only choose among mipmaps.
    is_line = w.binary("or", w.compare("eq", type_, _LINE), w.compare("eq", type_, _LINES))
    is_volume = w.compare("eq", type_, _VOLUME)
    return [
        w.select(is_line, given[2 + n], w.select(is_volume, given[6 + n], given[4 + n]))
        for n in range(3)
    ]


def _image(w: Wave, instruction: Instruction) -> None:
    if not instruction.modifiers.keys().isdisjoint(("d16", "a16", "tfe", "lwe", "r128")):
        raise w.unsupported("")
    data, address, resource, *sampler = instruction.operands
    words, mask = w.dwords(resource), instruction.number("dmask")
    channels = [channel for channel in range(_CHANNELS) if mask >> channel & 1] or [0]
    args = [*_pairs(w, words[:4]), words[4]]
    args += _coordinates(w, instruction, address, w.binary("lshr", words[3], 28))
    if "store" in instruction.name:
        _call(w, "crosswave_write_image", "void", *args, *_texel(w, data, channels))
        return
    request = _IS_SAMPLED * bool(sampler) | _COUNTS_TEXELS * ("unorm" in instruction.modifiers)
    if "gather4" in instruction.name:
        request, channels = request | _GATHERS | _CHANNEL * channels[0], list(range(_CHANNELS))
    args += _pairs(w, w.dwords(sampler[0]) if sampler else [ZERO] * 4)
    w.write_dwords(data, _read(w, "crosswave_read_image", request, channels, *args))


def _typed_buffer(w: Wave, instruction: Instruction) -> None:
    data, *address = instruction.operands
    place, channels = buffer_place(w, instruction, *address), list(range(len(data.registers)))
    if not place.reaches:
        raise w.unsupported("scratch memory")
    args = w.select(place.reaches(0), place.address, 0), w.dwords(address[1])[3]
    if "store" in instruction.name:
        _call(w, "crosswave_write_texel", "void", *args, *_texel(w, data, channels))
    else:
        w.write_dwords(data, _read(w, "crosswave_read_texel", 0, channels, *args))


HANDLERS = {
    "image_((load|store)(_mip)?|sample(_lz|_l|_d)?|gather4(_lz|_l)?)": _image,
    "buffer_(load|store)_format_x(y|yz|yzw)?": _typed_buffer,
}
