"""The order in which the language model put some cases, kept in Redis while a caller pages through them."""

from typing import cast

from storage.cache import connection

SECONDS = 300


def get(digest: str) -> list[int] | None:
    with connection() as client:
        stored = cast(bytes | None, client.get(f"mem:order:{digest}"))
    return None if stored is None else [int(id) for id in stored.split()]


def put(digest: str, ids: list[int]) -> None:
    with connection() as client:
        client.set(f"mem:order:{digest}", " ".join(map(str, ids)), ex=SECONDS)
