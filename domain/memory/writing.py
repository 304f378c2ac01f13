"""The one path by which evidence becomes memories. Callers have locked the customer and raised their revision."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import pairwise

from domain.delivery import events
from domain.extraction.claims import Claim
from domain.forgetting import tombstones
from domain.forgetting.words import plain
from domain.memory import timeline
from domain.vocabulary.model import Vocabulary
from domain.webhooks.announcing import announce
from storage import clock
from storage.ledger import items, memories, profiles
from storage.ledger.engine import Transaction
from storage.ledger.memories import Evidence, Memory
from storage.ledger.outbox import emit
from storage.settings import settings


def evidence_of(
    vocabulary: Vocabulary, claim: Claim, said_at: datetime, source: str, source_id: str, message_id: int | None = None
) -> Evidence:
    entry = vocabulary.entries.get(claim.key)
    due = claim.details.get("date") if entry and entry.type == "amount" else None
    expires_at = timeline.expiry(said_at, entry.lifetime_days if entry else None, due, settings().timezone)
    value = int(claim.value) if isinstance(claim.value, float) and claim.value.is_integer() else claim.value
    return Evidence(
        claim.key,
        value,
        claim.details,
        claim.quote,
        claim.confidence,
        said_at,
        expires_at,
        source,
        source_id,
        message_id,
    )


def remember(tx: Transaction, customer_id: int, statements: Iterable[Evidence], receipt: str | None) -> list[int]:
    """Add evidence to the customer's memories. Returns the ids of the versions that gained any."""
    gained = []
    for key, stored, new in _unheard(tx, customer_id, statements):
        gained += settle(tx, customer_id, key, stored, new)
    if gained:
        announce_change(tx, customer_id, receipt)
    return gained


def propose(tx: Transaction, customer_id: int, statements: Iterable[Evidence]) -> list[int]:
    """Add evidence to candidates, which stand apart from the timeline until they are approved."""
    unheard = [item for _, _, new in _unheard(tx, customer_id, statements) for item in new]
    return [id for item in unheard if (id := _propose(tx, customer_id, item))]


def _propose(tx: Transaction, customer_id: int, item: Evidence) -> int | None:
    alike = [m for m in memories.versions(tx, customer_id, item.key) if m.value == item.value]
    stored = memories.evidence_for(tx, customer_id, item.key)
    rejected = {m.id for m in alike if m.status == "rejected"}
    if any(e.memory_id in rejected and plain(e.quote) == plain(item.quote) for e in stored):
        return None
    # What the customer confirmed stays as they saw it, so later words make a candidate of their own.
    row = next((m for m in alike if m.status == "candidate"), None)
    own = [e for e in stored if row and e.memory_id == row.id]
    state = {**timeline.summary(timeline.in_order([*own, item])), "status": "candidate", "version": 0}
    id = _save(tx, customer_id, row, timeline.Version([item], state))
    if row is None:
        announce(tx, "memory.candidate", customer_id, memory=id)
    return id


def announce_change(tx: Transaction, customer_id: int, receipt: str | None) -> None:
    emit(tx, events.PROFILE_REBUILD_REQUESTED, receipt, customer_id)
    emit(tx, events.VECTOR_SYNC_REQUESTED, receipt, customer_id)


def _unheard(
    tx: Transaction, customer_id: int, statements: Iterable[Evidence]
) -> Iterable[tuple[str, list[Evidence], list[Evidence]]]:
    """For each key with statements that are neither read nor forgotten: the stored evidence, and those statements."""
    by_key: dict[str, dict[tuple[str, str], Evidence]] = defaultdict(dict)
    stated = list(statements)
    for item, stone in zip(stated, tombstones.over(tx, customer_id, stated), strict=True):
        if stone is None:
            by_key[item.key][item.source, item.source_id] = item
    for key, by_source in sorted(by_key.items()):
        stored = memories.evidence_for(tx, customer_id, key)
        read = {(item.source, item.source_id) for item in stored}
        if new := [item for source, item in by_source.items() if source not in read]:
            yield key, stored, new


def settle(
    tx: Transaction,
    customer_id: int,
    key: str,
    stored: Sequence[Evidence],
    new: Sequence[Evidence] = (),
    joining: int | None = None,
) -> list[int]:
    """Make a key's rows match the timeline of its evidence. Returns the ids of the versions that hold `new`.

    `joining` is an approved candidate, whose evidence enters the timeline.
    """
    known = memories.versions(tx, customer_id, key)
    rows = {m.id: m for m in known if m.status in timeline.ON_TIMELINE or m.id == joining}
    versions = timeline.versions([*(item for item in stored if item.memory_id in rows), *new], clock.now())
    # Oldest first, so that the active row steps down before another steps up.
    ids = [
        _save(tx, customer_id, row, version) for row, version in zip(_rows_for(versions, rows), versions, strict=True)
    ]
    saved = list(zip(ids, versions, strict=True))
    changes = {(old, new) for (old, a), (new, b) in pairwise(saved) if a.state["value"] != b.state["value"]}
    if len(saved) > 1 or len(rows) > 1:
        memories.set_conflicts(tx, customer_id, key, changes)
    # A fact goes the moment its memory does, without waiting for the profile's rebuild.
    profiles.drop_facts(tx, rows.keys() - {id for id, version in saved if version.state["status"] == "active"})
    memories.remove(tx, rows.keys() - set(ids))
    if changes:
        _mark_notes(tx, customer_id, {item.message_id for item in (*stored, *new) if item.message_id})
    return [id for id, version in saved if any(item.id is None for item in version.evidence)]


def _mark_notes(tx: Transaction, customer_id: int, message_ids: set[int]) -> None:
    """A message that was kept whole as a note is out of date once a memory drawn from it is. Recall skips it then.

    The same words said again make the note's details anew, which lifts the mark.
    """
    for id, details, superseded in items.notes_citing(tx, customer_id, message_ids) if message_ids else ():
        if superseded and not details.get(timeline.SUPERSEDED):
            memories.change(tx, id, {"details": {**details, timeline.SUPERSEDED: True}})


def _rows_for(versions: Sequence[timeline.Version], rows: dict[int, Memory]) -> list[Memory | None]:
    """The row that each version continues. When late evidence splits a version, its later half keeps the id."""
    free = dict(rows)
    taken = []
    for version in reversed(versions):
        ids = [item.memory_id for item in reversed(version.evidence) if item.memory_id in free]
        # A candidate that repeats a version joins it, and gives up its own id.
        id = min(ids, key=lambda id: free[id].status in timeline.IN_REVIEW, default=None)
        taken.append(free.pop(id) if id else None)
    return taken[::-1]


def _save(tx: Transaction, customer_id: int, row: Memory | None, version: timeline.Version) -> int:
    if row is None:
        id = memories.add(tx, customer_id, version.state)
    else:
        id = row.id
        changes = {name: value for name, value in version.state.items() if getattr(row, name) != value}
        if changes or row.status == "expired":  # It may read as expired and still be stored as active.
            memories.change(tx, id, {**changes, "status": version.state["status"]})
    memories.attach(tx, customer_id, id, version.evidence)
    return id
