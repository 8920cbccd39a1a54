"""Runs AMD's machine code, by lifting it into the kernel compiler's scalar form.

`image` loads a code object, and `decoder` reads its instructions with LLVM. `graph` and `loops`
give a kernel's control flow. `lift` runs `semantics` over it, on the registers of a `wave`.
Every lane runs throughout, so branches are uniform and EXEC is a value like any other.
"""
