"""Celery: the app, the relay, delivery, and the table from event to handler."""
