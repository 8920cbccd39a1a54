"""One module a command. Its docstring is its help, and its `main` takes the words after it."""
