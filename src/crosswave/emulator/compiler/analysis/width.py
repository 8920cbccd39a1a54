"""Chooses how many lanes run in lockstep."""

from crosswave.emulator.compiler.analysis.order import Layout
from crosswave.emulator.compiler.request import Request


def choose_width(layouts: list[Layout], request: Request) -> int:
    import os

    return int(os.environ.get("CW_WIDTH") or request.wave_size)
