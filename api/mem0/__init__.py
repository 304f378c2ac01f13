"""The shapes of Mem0's API."""
