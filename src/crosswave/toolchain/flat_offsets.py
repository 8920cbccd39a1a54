"""Keeps constant offsets out of flat instructions.

The GPU chooses between LDS, scratch and global memory before it adds an instruction's offset.
LLVM 20 turns `p[i + 1]` into `p + i` and an offset, which faults if `p` is the start of LDS and
`i` is -1 (https://github.com/llvm/llvm-project/pull/165427). The feature below was made for
another fault, and has just the effect that is needed. Each function carries its own features, so
front ends must set it too.
"""

FEATURE = "+flat-segment-offset-bug"
FLAGS = ("-Xclang", "-target-feature", "-Xclang", FEATURE)
