"""Binds libLLVM's C functions, by the rows of functions.tsv."""

import ctypes
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from crosswave.gpus.tables import read_table

_TYPES = {
    "p": ctypes.c_void_p,
    "s": ctypes.c_char_p,
    "i": ctypes.c_int,
    "u": ctypes.c_uint,
    "z": ctypes.c_uint64,
    "d": ctypes.c_double,
    "v": None,
}
_ERROR_SEVERITY = 0
# Past 100 uses of a local variable, LLVM takes every generic pointer to lead to it.
_OPTIONS = (b"crosswave", b"-capture-tracking-max-uses-to-explore=5000")


class LlvmError(Exception):
    """LLVM refused some IR, or a list of passes."""


class _Api:
    """Each attribute is the function of that name. A process has one context for all its IR."""

    def load(self, library: Path) -> None:
        # These calls are too short to gain from giving up the interpreter's lock.
        self.library = ctypes.PyDLL(os.fspath(library))
        rows = read_table(Path(__file__).with_name("functions.tsv"))
        self.signatures = {row["name"]: row["signature"] for row in rows}
        self.ParseCommandLineOptions(
            len(_OPTIONS), (ctypes.c_char_p * len(_OPTIONS))(*_OPTIONS), b""
        )
        self.context: int = self.ContextCreate()
        self.errors: list[str] = []
        # LLVM's own handler would end the process.
        self.handler = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)(self._note)
        self.ContextSetDiagnosticHandler(self.context, self.handler, None)

    def _note(self, diagnostic: int, _: int) -> None:
        if self.GetDiagInfoSeverity(diagnostic) == _ERROR_SEVERITY:
            self.errors.append(os.fsdecode(self.GetDiagInfoDescription(diagnostic)))

    def failure(self) -> LlvmError:
        errors, self.errors = self.errors, []
        return LlvmError("\n".join(errors))

    def __getattr__(self, name: str) -> Callable[..., Any]:
        result, *parameters = (_TYPES[letter] for letter in vars(self)["signatures"][name])
        function = self.library[f"LLVM{name}"]
        function.restype, function.argtypes = result, [p for p in parameters if p]
        setattr(self, name, function)
        return function


api = _Api()


def array(handles: Sequence[int]) -> "ctypes.Array[ctypes.c_void_p]":
    return (ctypes.c_void_p * len(handles))(*handles)


def filled(function: Callable[..., object], count: int, *arguments: object) -> list[int]:
    """The handles that a function writes to its last parameter. A null one is 0."""
    handles = (ctypes.c_void_p * count)()
    function(*arguments, handles)
    return [handle or 0 for handle in handles]


def sized(function: Callable[..., int | None], handle: int) -> bytes:
    """The text that a function returns, whose length it writes to its last parameter."""
    length = ctypes.c_size_t()
    start = function(handle, ctypes.byref(length))
    return ctypes.string_at(start, length.value) if start else b""


def message(start: int) -> str:
    """A text that LLVM allocated for us."""
    text = os.fsdecode(ctypes.string_at(start))
    api.DisposeMessage(start)
    return text
