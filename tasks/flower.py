"""Flower, which by itself listens on every interface without a login."""

import os

from storage.settings import settings


def secure_defaults() -> None:
    """Flower reads `FLOWER_*` variables when its command starts; its own options still override them."""
    os.environ.setdefault("FLOWER_ADDRESS", "127.0.0.1")
    if login := settings().flower_login:
        os.environ.setdefault("FLOWER_BASIC_AUTH", login.get_secret_value())
    else:
        raise SystemExit("Flower needs a login. Set KEEPBOOK_FLOWER_LOGIN to name:password.")
