"""From CUDA source to HIP source: the lexer, the name tables and the rewrite rules."""
