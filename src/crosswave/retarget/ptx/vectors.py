"""Writes out the elements of the vector registers that an instruction names."""

from dataclasses import replace

from crosswave.retarget.ptx.forms import special_registers
from crosswave.retarget.ptx.operands import Lookup
from crosswave.retarget.ptx.syntax import ELEMENTS, Argument, Word

_COLOURS = dict(zip((".r", ".g", ".b", ".a"), ELEMENTS, strict=True))


def with_elements(argument: Argument, lookup: Lookup) -> Argument:
    def exists(name: str) -> bool:
        return lookup(name) is not None or name in special_registers()

    def respelled(word: Word) -> Word:
        name = word.text[:-2] + _COLOURS.get(word.text[-2:], word.text[-2:])
        return word._replace(text=name) if exists(name) else word

    expressions = tuple(tuple(map(respelled, words)) for words in argument.expressions)
    first, *others = expressions[0]
    if not argument.brackets and not others and not exists(first.text):
        names = filter(exists, (first.text + element for element in ELEMENTS))
        if elements := tuple((first._replace(text=name),) for name in names):
            return Argument("{", elements)
    return replace(argument, expressions=expressions)
