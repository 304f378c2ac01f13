"""`keepbook mail demo`, and the local mail servers that it shares with the tests."""
