"""What each instruction does. Source: AMD's instruction set manuals, from GCN3 to RDNA4.

Arithmetic is the rows of operations.tsv. The other modules each have a table of handlers, by a
pattern of names.
"""
