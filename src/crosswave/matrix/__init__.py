"""GEMM from Python, through HIP or Vulkan."""
