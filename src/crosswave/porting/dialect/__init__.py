"""Mends what nvcc accepts and clang refuses, at the places that clang's errors name.

No repair adds a line. One that does not help yields nothing the next time, so the rounds end.
"""
