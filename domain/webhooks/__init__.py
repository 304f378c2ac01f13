"""Telling the firm's own systems that something happened."""
