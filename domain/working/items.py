"""What a working item is, and which items a prompt may get."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

import orjson

from domain.conversations.secrets import mask, mask_all

LONGEST_SECONDS = 24 * 3600
LEAST_CONFIDENCE = 0.7


@dataclass(frozen=True)
class Draft:
    type: str
    content: str = ""
    entities: dict[str, Any] = field(default_factory=dict)
    confidence: float = 1.0
    source: str = "agent"
    ttl_seconds: int = LONGEST_SECONDS
    id: str | None = None  # An item replaces the one with its id. Without one, only an equal item does.


@dataclass(frozen=True)
class Item:
    id: str
    type: str
    content: str
    entities: dict[str, Any]
    confidence: float
    source: str
    created_at: datetime
    expires_at: datetime
    revision: int  # The customer's, when the writer read what it wrote down.
    only_for: str | None  # The one caller who may read it.


def item_of(draft: Draft, now: datetime, revision: int, only_for: str | None) -> Item:
    kind, source = mask(draft.type), mask(draft.source)
    content = mask(draft.content, draft.type.replace("_", " "))
    entities = mask_all(draft.entities)
    id = mask(draft.id) if draft.id else hashlib.sha256(orjson.dumps([kind, content, entities])).hexdigest()[:16]
    ends = now + timedelta(seconds=min(draft.ttl_seconds, LONGEST_SECONDS))
    return Item(id, kind, content, entities, draft.confidence, source, now, ends, revision, only_for)


def loaded(stored: bytes) -> Item:
    fields = orjson.loads(stored)
    return Item(**fields | {name: datetime.fromisoformat(fields[name]) for name in ("created_at", "expires_at")})


def needed(
    items: Iterable[Item], types: Collection[str] = (), entities: Collection[str] = (), unsure: bool = False
) -> list[Item]:
    """The confident items of these types. Where `entities` are named, items keep those alone, and need one."""
    least = 0 if unsure else LEAST_CONFIDENCE
    sure = [item for item in items if item.confidence >= least and (not types or item.type in types)]
    if not entities:
        return sure
    cut = (replace(item, entities={k: v for k, v in item.entities.items() if k in entities}) for item in sure)
    return [item for item in cut if item.entities]
