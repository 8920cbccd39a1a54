"""Rewrites inline PTX to calls of the C++ functions in include/crosswave/ptx/."""
