"""Forgetting a memory or a customer, and handing a customer all that is held on them."""
