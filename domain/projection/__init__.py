"""Copies of the ledger in other stores."""
