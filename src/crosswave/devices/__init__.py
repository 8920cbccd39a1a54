"""Probes for the GPUs in this machine."""
