"""The GEMM through Vulkan, for GPUs that have a graphics driver and no ROCm."""

from crosswave.matrix.vulkan.gemm import vulkan_gemm

__all__ = ["vulkan_gemm"]
