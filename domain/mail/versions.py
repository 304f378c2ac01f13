"""Optimistic locking."""

from domain.errors import Stale


def require_version(present: int, named: int | None) -> None:
    """Until somebody has changed a thing, there is only one version that a caller can have seen."""
    if present != (named or 1):
        raise Stale("stale_version", f'This is at version {present}. Read it again, and send If-Match: "{present}".')
