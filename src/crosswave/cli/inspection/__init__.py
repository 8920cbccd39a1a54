"""The views of `crosswave inspect`."""
