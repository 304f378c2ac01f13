"""All that talks to the outside."""

import os

# Recall's matrix products are small, and OpenBLAS's threads would spin after each one. numpy reads this as it loads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
