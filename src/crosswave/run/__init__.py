"""Chooses between a real GPU and the emulator, and starts programs there."""
