"""How much one API process takes on."""

THREADS = 48
WAITING_SEATS = 32  # Fewer than the threads, so that waiting clients cannot starve the others.
