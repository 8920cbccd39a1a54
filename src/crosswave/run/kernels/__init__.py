"""Compiles kernels and launches them from Python, on a real GPU or the emulator."""
