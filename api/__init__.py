"""HTTP: parse, authenticate, call one domain function, serialise."""
