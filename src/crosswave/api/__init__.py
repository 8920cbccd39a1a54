"""The public Python names, one module each. `crosswave` hands them out."""
