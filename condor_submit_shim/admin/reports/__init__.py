"""What a policy does to submissions, for people and programs to read."""
