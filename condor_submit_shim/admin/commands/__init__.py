"""One module per command, with `configure(parser)` and `run(options)`. Its docstring is its help."""
