"""The benchmarks that users run, their saved results, and their charts."""
