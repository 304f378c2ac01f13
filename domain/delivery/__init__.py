"""Events, the receipts that follow them, and the health of the pipeline."""
