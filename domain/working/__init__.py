"""Working memory: typed items of the present conversation."""
