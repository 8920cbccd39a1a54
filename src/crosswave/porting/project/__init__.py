"""Ports a whole tree, and merges it into what an earlier port and its owner left."""
