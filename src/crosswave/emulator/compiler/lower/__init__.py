"""From LLVM IR to scalar form."""
