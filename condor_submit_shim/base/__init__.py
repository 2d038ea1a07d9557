"""What every layer uses: errors, limits, globs, and the operating system."""
