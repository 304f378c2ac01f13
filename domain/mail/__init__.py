"""Orders that arrive by mail, and notifications that leave by it."""
