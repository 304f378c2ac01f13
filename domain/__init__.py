"""Rules and use cases, one package a subject."""
