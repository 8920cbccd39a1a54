"""Finds or installs LLVM and the ROCm parts, and keeps the cache folder."""
