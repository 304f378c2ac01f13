"""Exact facts on any entity, written by compare-and-set."""
