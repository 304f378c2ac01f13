"""`make bench`: Keepbook measured through HTTP against a real stack, with Mem0 beside it."""
