"""Reads LLVM IR for amdgcn, in its text form."""
