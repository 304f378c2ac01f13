"""Mem0, in an environment and in processes of its own."""
