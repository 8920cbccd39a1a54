"""What `crosswave inspect` reports: a file's targets, their kernels, and differences."""
