"""The emulator's reader of LLVM IR must lay constants out as LLVM's own back end does."""

import io

from elftools.elf.elffile import ELFFile
from hypothesis import given, settings
from hypothesis import strategies as st

from crosswave.emulator.compiler.data import constant_pieces
from crosswave.emulator.compiler.llvm.parser import parse_module
from crosswave.toolchain.locate import ready_toolchain
from crosswave.toolchain.process import run_tool
from crosswave.toolchain.reporter import Reporter


def from_bits(type_, bits):
    return st.integers(0, 2**bits - 1).map(lambda n: (type_, f"bitcast (i{bits} {n} to {type_})"))


def repeated(brackets, pair, count):
    type_, value = pair
    values = ", ".join([f"{type_} {value}"] * count)
    return brackets.format(f"{count} x {type_}"), brackets.format(values)


def struct(brackets, pairs):
    types = ", ".join(type_ for type_, _ in pairs)
    return brackets.replace("*", types), brackets.replace("*", ", ".join(map(" ".join, pairs)))


def text(data):
    return f"[{len(data)} x i8]", 'c"{}"'.format("".join(f"\\{byte:02X}" for byte in data))


# Pairs of a type and a value.
scalars = st.one_of(
    *(from_bits(f"i{bits}", bits) for bits in (8, 16, 32, 64)),
    *map(from_bits, ("half", "bfloat", "float", "double"), (16, 16, 32, 64)),
)
constants = st.recursive(
    scalars
    | st.builds(repeated, st.just("<{}>"), scalars, st.integers(1, 4))
    | st.builds(text, st.binary(min_size=1)),
    lambda inner: (
        st.builds(repeated, st.just("[{}]"), inner, st.integers(1, 3))
        | st.builds(struct, st.sampled_from(["{ * }", "<{ * }>"]), st.lists(inner, min_size=1))
    ),
    max_leaves=8,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(constants)
def test_a_constant_has_the_bytes_that_llvm_gives_it(constant):
    toolchain = ready_toolchain(Reporter())
    module = (
        'target triple = "amdgcn-amd-amdhsa"\n@"a b" = addrspace(1) global {} {}, section "own"'
    )
    printed = run_tool(
        [toolchain.tool("opt"), "-S"], "opt", stdin=module.format(*constant).encode()
    )
    compiled = run_tool(
        [toolchain.tool("llc"), "-mcpu=gfx90a", "-filetype=obj"], "llc", stdin=printed.data
    )

    (variable,) = parse_module(printed.text).variables.values()
    data = bytearray(variable.type.size)
    for offset, piece in constant_pieces(variable.initializer):
        data[offset : offset + len(piece)] = piece

    assert data == ELFFile(io.BytesIO(compiled.data)).get_section_by_name("own").data()
