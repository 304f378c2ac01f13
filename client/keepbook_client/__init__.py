"""The Python client for Keepbook."""

from keepbook_client.client import Client
from keepbook_client.errors import (
    Conflict,
    Forbidden,
    Invalid,
    KeepbookError,
    NotFound,
    Unauthenticated,
    Unavailable,
    WaitTimeout,
    WorkFailed,
)
from keepbook_client.models import Context, Identity, IssuedKey, Memory, Message, Profile, Recall, Receipt, Run

__all__ = [
    "Client",
    "Conflict",
    "Context",
    "Forbidden",
    "Identity",
    "Invalid",
    "IssuedKey",
    "KeepbookError",
    "Memory",
    "Message",
    "NotFound",
    "Profile",
    "Recall",
    "Receipt",
    "Run",
    "Unauthenticated",
    "Unavailable",
    "WaitTimeout",
    "WorkFailed",
]
