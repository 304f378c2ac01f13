"""What is believed about a customer, with its evidence and versions."""
