"""Hosted agents: their runs, the loop that drives them, and the four that ship."""
