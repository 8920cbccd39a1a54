"""Finds what executes an instruction."""

import re
from collections.abc import Callable
from functools import cache

from crosswave.emulator.isa.instruction import Instruction
from crosswave.emulator.isa.semantics import (
    arithmetic,
    control,
    cross_lane,
    images,
    matrix,
    scalar_memory,
    shared_memory,
    vector_memory,
)
from crosswave.emulator.isa.wave import Wave

Handler = Callable[[Wave, Instruction], None]

_MODULES = (control, cross_lane, images, matrix, scalar_memory, shared_memory, vector_memory)
_HANDLERS: list[tuple[re.Pattern[str], Handler]] = [
    (re.compile(pattern), handler)
    for module in _MODULES
    for pattern, handler in module.HANDLERS.items()
]


def execute(w: Wave, instruction: Instruction) -> None:
    _handler(instruction.name)(w, instruction)


@cache
def _handler(name: str) -> Handler:
    found = (handler for pattern, handler in _HANDLERS if pattern.fullmatch(name))
    return next(found, arithmetic.execute)
