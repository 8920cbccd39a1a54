"""Runs AMD GPU code on the CPU: a kernel compiler, and the HIP runtime that calls it."""
