"""The parts of dev/benchmark. Each is a function of a Bench and a number of rounds, and prints a table."""
