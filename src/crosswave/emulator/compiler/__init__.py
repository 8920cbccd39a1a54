"""Compiles a kernel's amdgcn IR so that one wave is one host SIMD program.

`llvm` reads optimised IR. `lower` turns it into `scalar` form: the program of one lane, on plain
integers and floats. `analysis` orders the blocks and finds how each value differs between lanes.
`turns` makes loops of the code between barriers. `emit` writes host IR for a whole wave. `observe`
adds the checkers' calls. `passes` lists the steps on scalar form, and `kernel` drives the whole.
"""
