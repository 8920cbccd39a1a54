"""Kernels through which a library calls a program's device function, once for each element.

A function's address means something only to the kernels of its own module. So each function that
could be a callback of hipFFT's gets a kernel there. adapters/fft/callbacks.cpp launches it.
"""

import re
from collections.abc import Iterable, Iterator

from crosswave.binary.code_object import KernelInfo
from crosswave.emulator.compiler.abi import function_address

_THREADS, _AXES = 256, 4
_TYPE = r'%"[^"]*"|%[-\w.$]+|\{[^{}]*\}|<[^<>]*>|\[[^\[\]]*\]|\b(?:i\d+|ptr|float|double|void)\b'
_DEFINITION = re.compile(rf"^define [^@]*?({_TYPE}) @([-\w.$]+)\((.*)\)[^()]*\{{$", re.MULTILINE)
_PARAMETER = re.compile(rf'(?:^|, )({_TYPE})(?:[^,"]|"[^"]*")*')
_INDICES = ("llvm.amdgcn.workgroup.id.x", "llvm.amdgcn.workitem.id.x")


def with_callers(text: str, address_taken: Iterable[str]) -> tuple[str, list[KernelInfo]]:
    """The module's IR with those kernels, and their descriptions."""
    wanted, kernels = set(address_taken), []
    lines: list[str] = []
    for result, name, parameters in _DEFINITION.findall(text) if wanted else ():
        types = _PARAMETER.findall(parameters)
        stored = types[2:-2]
        if name not in wanted or [*types[:2], *types[2:][-2:]] != ["ptr", "i64", "ptr", "ptr"]:
            continue
        if (result == "void") == bool(stored) and "ptr" not in stored and len(set(stored)) < 2:
            kernel = f"crosswave.calls.{function_address(name):x}"
            lines += _kernel(kernel, name, result, stored)
            arguments = [(8 * index, 8) for index in range(5 + 2 * _AXES)]
            kernels.append(KernelInfo(kernel, arguments, 0, 0, _THREADS, 0))
    if kernels:
        missing = (name for name in _INDICES if not re.search(rf"^declare .*@{name}\(", text, re.M))
        lines += [f"declare i32 @{name}()" for name in missing]
    return "\n".join([text, *lines, ""]), kernels


def _kernel(kernel: str, function: str, result: str, stored: list[str]) -> Iterator[str]:
    """The elements are packed. The axes, innermost first, give each one's offset in `data`."""
    axes = ", ".join(f"i64 %size{axis}, i64 %step{axis}" for axis in range(_AXES))
    yield f"define amdgpu_kernel void @{kernel}(ptr %data, ptr %info, ptr %elements, "
    yield f"    i64 %bytes, i64 %count, {axes}) {{"
    for name, intrinsic in zip(("block", "thread"), _INDICES, strict=True):
        yield f"  %{name}32 = call i32 @{intrinsic}()"
        yield f"  %{name} = zext i32 %{name}32 to i64"
    yield f"  %first = mul i64 %block, {_THREADS}"
    yield "  %rest0 = add i64 %first, %thread"
    yield "  %is_inside = icmp ult i64 %rest0, %count"
    yield "  br i1 %is_inside, label %inside, label %done"
    yield "inside:"
    offset = "0"
    for axis in range(_AXES):
        yield f"  %index{axis} = urem i64 %rest{axis}, %size{axis}"
        yield f"  %rest{axis + 1} = udiv i64 %rest{axis}, %size{axis}"
        yield f"  %part{axis} = mul i64 %index{axis}, %step{axis}"
        yield f"  %offset{axis} = add i64 {offset}, %part{axis}"
        offset = f"%offset{axis}"
    yield "  %at = mul i64 %rest0, %bytes"
    yield "  %element = getelementptr i8, ptr %elements, i64 %at"
    for index, type_ in enumerate(stored):
        yield f"  %place{index} = getelementptr {type_}, ptr %element, i64 {index}"
        yield f"  %value{index} = load {type_}, ptr %place{index}, align 4"
    values = "".join(f"{type_} %value{index}, " for index, type_ in enumerate(stored))
    call = f"call {result} @{function}(ptr %data, i64 {offset}, {values}ptr %info, ptr null)"
    yield f"  {call}" if stored else f"  %loaded = {call}"
    yield "" if stored else f"  store {result} %loaded, ptr %element, align 4"
    yield "  br label %done\ndone:\n  ret void\n}"
