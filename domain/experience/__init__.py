"""Cases and their outcomes, shared between agents."""
