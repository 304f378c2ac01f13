"""What users type: the command line, and the local stack that it starts."""
