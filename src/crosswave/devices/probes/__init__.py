"""Asks the real libraries. Each API has a module with `probe(source)`, run in its own process."""
