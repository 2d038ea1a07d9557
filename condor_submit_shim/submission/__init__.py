"""What the user asked for: the command line, who they are, and their description."""
