"""Taking particular memories and messages out of a locked customer's rows."""

from collections.abc import Callable, Collection
from typing import Any

import sqlalchemy as sa

from storage.ledger import walk
from storage.ledger.customers import Customer
from storage.ledger.engine import Reader, Transaction
from storage.ledger.tables.conversations import messages
from storage.ledger.tables.forgetting import withheld
from storage.ledger.tables.memory import conflicts, evidence, memories
from storage.ledger.tables.profile import facts, profiles, snapshots

DERIVED = (facts.name, profiles.name, snapshots.name, conflicts.name)  # Not worth withholding: evidence gives them.
KEPT_BY_INVALIDATE = (memories.name, withheld.name)
# Here words go with their memory or message, never by their look, so that another memory's quote stays.
NOT_SCRUBBED = (memories.name, evidence.name, messages.name, withheld.name, "note_items", *DERIVED)


def _of_keys(table: sa.Table, customer_id: int, keys: Collection[str]) -> sa.ColumnElement[bool]:
    return (table.c.customer_id == customer_id) & table.c.key.in_(keys)


def keys_of(db: Reader, customer_id: int, ids: Collection[int]) -> dict[int, str]:
    """By memory id. Invalidated memories count, since they can still be deleted."""
    query = sa.select(memories.c.id, memories.c.key).where(memories.c.customer_id == customer_id)
    return dict(db.execute(query.where(memories.c.id.in_(ids))).all())


def versions(db: Reader, customer_id: int, keys: Collection[str]) -> list[tuple[int, str, Any, str]]:
    """The id, key, value and content of each version, in any status."""
    query = sa.select(memories.c.id, memories.c.key, memories.c.value, memories.c.content)
    return [tuple(row) for row in db.execute(query.where(_of_keys(memories, customer_id, keys)))]


def texts_held(db: Reader, customer_id: int) -> set[str]:
    """The values, where they are text, of the memories that have not been forgotten."""
    held = sa.select(memories.c.value).where(memories.c.customer_id == customer_id, memories.c.status != "invalidated")
    return {value for value in db.execute(held).scalars() if isinstance(value, str)}


def invalidate(tx: Transaction, customer_id: int, keys: Collection[str] | None = None) -> None:
    chosen = memories.c.customer_id == customer_id if keys is None else _of_keys(memories, customer_id, keys)
    tx.execute(memories.update().where(chosen).values(status="invalidated", vector=None, vector_model=None))


def drop_keys(tx: Transaction, customer_id: int, keys: Collection[str], keep: str | None) -> None:
    """Remove every version of the keys. With a receipt in `keep`, they are invalidated and their evidence withheld."""
    if keep:
        walk.withhold(tx, evidence, customer_id, keep, evidence.c.key.in_(keys))
        invalidate(tx, customer_id, keys)
    for table in (facts, conflicts, evidence, *(() if keep else (memories,))):
        tx.execute(table.delete().where(_of_keys(table, customer_id, keys)))


def count_left(db: Reader, customer_id: int, ids: Collection[int], invalidated_too: bool) -> int:
    left = sa.select(sa.func.count()).where(memories.c.customer_id == customer_id, memories.c.id.in_(ids))
    return db.execute(left if invalidated_too else left.where(memories.c.status != "invalidated")).scalar_one()


def quotes_by_message(db: Reader, message_ids: Collection[int]) -> dict[int, list[str]]:
    found: dict[int, list[str]] = {id: [] for id in message_ids}
    query = sa.select(evidence.c.message_id, evidence.c.quote).where(evidence.c.message_id.in_(message_ids))
    for id, quote in db.execute(query.order_by(evidence.c.id)):
        found[id].append(quote)
    return found


def rewrite_message(tx: Transaction, customer: Customer, id: int, content: str, keep: str | None) -> None:
    if keep:
        walk.withhold(tx, messages, customer.id, keep, messages.c.id == id)
    unindexed = {"searchable": False, "terms": None, "vectors": None, "vector_model": None}
    tx.execute(
        messages.update().where(messages.c.id == id).values(content=content, revision=customer.revision, **unindexed)
    )


def change_profiles(tx: Transaction, customer_id: int, change: Callable[[Any], Any]) -> None:
    """Pass the fields of the profile and of all its snapshots through `change`."""
    for table in (profiles, snapshots):
        walk.scrub(tx, table, customer_id, lambda value: value and change(value), keep=None)


def drop_withheld(tx: Transaction, customer_id: int, keys: Collection[str]) -> list[str]:
    """Remove the evidence of these keys that `invalidate` kept, and the messages that it quotes. Returns the quotes."""
    own = withheld.c.customer_id == customer_id
    cited = own & (withheld.c.source_table == evidence.name) & withheld.c.row["key"].as_string().in_(keys)
    found = tx.execute(sa.select(withheld.c.row).where(cited)).scalars().all()
    ids = [row["message_id"] for row in found if row["message_id"]]
    quoted = own & (withheld.c.source_table == messages.name) & withheld.c.row["id"].as_integer().in_(ids)
    tx.execute(withheld.delete().where(cited | quoted))
    return [row["quote"] for row in found]


def scrub_withheld(tx: Transaction, customer_id: int, change: Callable[[Any], Any]) -> None:
    walk.scrub(tx, withheld, customer_id, change, keep=None)
