"""Compiles a kernel again as the program runs, for a launch that exceeds a limit of AMD's GPUs.

cuda/libraries/mends/twins.h is the other side.
"""
