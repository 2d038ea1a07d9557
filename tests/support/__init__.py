"""What the tests share: scratch submit hosts, generators, and the oracles."""
