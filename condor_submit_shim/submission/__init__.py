"""What the user asked for: the command line, the submit language, and who they are."""
