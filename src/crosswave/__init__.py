"""Build CUDA programs for AMD GPUs, and run them there or on the CPU as that GPU."""

__version__ = "0.1.0"
__all__ = ["__version__"]
