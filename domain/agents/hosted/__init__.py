"""The agents that ship. Each module lists its `AGENTS`, as a firm's own module does."""
