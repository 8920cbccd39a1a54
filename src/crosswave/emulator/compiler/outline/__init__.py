"""Writes a very long kernel as calls of a few short routines.

Unrolled kernels repeat a few kinds of step thousands of times, and their values do not fit in the
host's registers anyway. So each varying value gets a place in a frame, each step becomes a call,
and LLVM optimises only one routine for each kind of step.
"""
