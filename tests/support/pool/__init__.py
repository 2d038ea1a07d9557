"""Real pools, each in a Debian root with namespaces of its own."""
