"""Finding memories and messages, and packing them for a prompt."""
