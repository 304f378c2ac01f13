"""Reading files into the ledger."""
