"""What the user asked for: the command line, who they are, and the jobs that they describe."""
