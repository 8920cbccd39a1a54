"""Processors, target IDs and named GPUs: data and pure functions."""
