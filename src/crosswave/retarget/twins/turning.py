"""Turns a kernel's blocks, for a grid of 2^32 threads or more along x.

AMD's dispatch packet counts the threads of each axis in 32 bits. So a block of (x, y, z) is
launched as (1, x, y * z). The grid, the order of the threads and the arguments stay as they are.
"""

from crosswave.llvm.api import api
from crosswave.llvm.module import Module, parse

_TURNED = """
declare i64 @__ockl_get_local_id(i32)
define i64 @turned.__ockl_get_local_id(i32 %axis) alwaysinline {{
  %x = call i64 @__ockl_get_local_id(i32 1)
  %row = call i64 @__ockl_get_local_id(i32 2)
  %y = urem i64 %row, {1}
  %z = udiv i64 %row, {1}
  {choice}
}}
define i64 @turned.__ockl_get_local_size(i32 %axis) alwaysinline {{
  %x = add i64 0, {0}
  %y = add i64 0, {1}
  %z = add i64 0, {2}
  {choice}
}}
"""
_CHOICE = """%is_x = icmp eq i32 %axis, 0
  %is_y = icmp eq i32 %axis, 1
  %y_or_z = select i1 %is_y, i64 %y, i64 %z
  %chosen = select i1 %is_x, i64 %x, i64 %y_or_z
  ret i64 %chosen"""


def turn(module: Module, block: tuple[int, ...]) -> None:
    names = "__ockl_get_local_id", "__ockl_get_local_size"
    for old in filter(None, map(module.function, names)):
        old.rename(f"turned.{old.name}")
    addition = parse(_TURNED.format(*block, choice=_CHOICE).encode())
    api.SetDataLayout(addition, api.GetDataLayoutStr(module))
    module.link(addition)
    for name in names:
        module.function(f"turned.{name}").make_local()
