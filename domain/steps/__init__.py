"""The step log: what agents did, what failed, and what helped."""
