"""Facts promoted from memories, and the profile built from them."""
