"""From scalar form to host LLVM IR that runs a whole wave."""
