"""Adding, updating and deleting memories the way Mem0 does."""

import secrets
import uuid
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import Any

from domain.access import policy
from domain.access.callers import Caller
from domain.conversations import intake
from domain.conversations.intake import Draft
from domain.conversations.secrets import mask, mask_all
from domain.delivery import receipts
from domain.errors import Invalid, NotFound
from domain.forgetting import requests
from domain.items import mem0_reads, notes
from domain.items.mem0_reads import NO_USER, Record
from domain.items.notes import Note
from domain.memory import timeline
from domain.vocabulary.model import NOTE
from storage import clock
from storage.ledger import customers, items, memories
from storage.ledger.customers import Customer
from storage.ledger.engine import Reader, Transaction, reading, transactional
from storage.ledger.items import Entry
from storage.ledger.schema import REF_LENGTH
from storage.settings import settings


@dataclass(frozen=True)
class Scope:
    user_id: str | None = None
    agent_id: str | None = None
    app_id: str | None = None
    run_id: str | None = None

    @property
    def columns(self) -> dict[str, str | None]:
        return {name: getattr(self, name) for name in items.SCOPES}

    @property
    def customer(self) -> str:
        stand_ins = (f"{NO_USER}{name}:{id}"[:REF_LENGTH] for name, id in self.columns.items() if id)
        if (customer := self.user_id or next(stand_ins, None)) is None:
            raise Invalid("user_id", "Give a user_id, agent_id, app_id or run_id.")
        return customer


@dataclass(frozen=True)
class Addition:
    scope: Scope
    messages: Sequence[Draft]
    infer: bool = True
    metadata: dict[str, Any] = field(default_factory=dict)
    timestamp: datetime | None = None
    expiration_date: date | None = None
    id: str | None = None  # For one message that had an id in Mem0. It is added once.


def _end_of(day: date | None) -> datetime | None:
    return timeline.expiry(clock.now(), None, day.isoformat() if day else None, settings().timezone)


def _kept(addition: Addition) -> list[int]:
    """Which messages become notes. An assistant's words are not the customer's, but may be all that there is."""
    everything = list(range(len(addition.messages)))
    users = [position for position in everything if addition.messages[position].role == "user"]
    return (users or everything) if addition.infer else everything


def add(caller: Caller, addition: Addition) -> Record:
    """Keep messages as notes. With `infer` they also join a conversation, from which memories are extracted."""
    notes.require_writer(caller, addition.scope.customer)
    said_at, contents = addition.timestamp or clock.now(), ["", *(draft.content for draft in addition.messages)]
    texts = {position: mask(contents[position + 1], contents[position]) for position in _kept(addition)}
    made = {
        position: Note(text, vector, said_at, _end_of(addition.expiration_date), source_id=addition.id and "import")
        for (position, text), vector in zip(texts.items(), notes.embed(list(texts.values())), strict=True)
    }
    return _add(caller, replace(addition, metadata=mask_all(addition.metadata)), made)


def _converse(
    tx: Transaction, owner: Customer, run_id: str | None, drafts: Sequence[Draft], at: datetime | None, receipt: str
) -> list[int | None]:
    """Store messages, and return the id of each. One that a forgetting keeps out has none."""
    conversation = intake.open_conversation(tx, owner, f"mem0:{run_id or ''}"[:REF_LENGTH], "advisory")
    refs = [items.MESSAGE_PREFIX + secrets.token_hex(12) for _ in drafts]
    named = [replace(draft, id=ref, created_at=at) for draft, ref in zip(drafts, refs, strict=True)]
    intake.append(tx, owner, conversation, named, receipt)
    return list(map(items.message_ids(tx, conversation.id, refs).get, refs))


def _place(tx: Transaction, owner: Customer, addition: Addition, role: str, note: Note) -> tuple[str, bool]:
    """The key of a note's item, and whether the item is new. With `infer`, the same words again are the same item."""
    id, scope = addition.id or str(uuid.uuid4()), addition.scope.columns
    address = (
        notes.address(scope, role, note.text, addition.metadata, note.expires_at)
        if addition.infer
        else notes.address(id)
    )
    if key := items.key_at(tx, owner.id, address):
        return key, False
    columns = {"space": "mem0", "address": address, "role": role, "data": addition.metadata, **scope}
    items.add(tx, owner.id, NOTE + id, {**columns, "created_at": note.said_at, "updated_at": note.said_at})
    return NOTE + id, True


@transactional
def _add(tx: Transaction, caller: Caller, addition: Addition, made: Mapping[int, Note]) -> Record:
    owner, scope = customers.open_for_write(tx, addition.scope.customer), addition.scope

    def work(receipt: str) -> receipts.Ids:
        said = made
        if addition.infer and scope.user_id and not addition.expiration_date:
            cited = _converse(tx, owner, scope.run_id, addition.messages, addition.timestamp, receipt)
            said = {at: note.citing(cited[at]) for at, note in made.items() if cited[at]}
        placed = [(*_place(tx, owner, addition, addition.messages[at].role, note), note) for at, note in said.items()]
        notes.write(tx, owner.id, [(key, note) for key, new, note in placed if new or not addition.id], receipt)
        keys = list(dict.fromkeys(key for key, _, _ in placed))
        # What was said before a forgetting does not come back, and its metadata must not either.
        if refused := [key for key, new, _ in placed if new and not memories.versions(tx, owner.id, key)]:
            items.remove(tx, owner.id, refused)
        return {"keys": keys, "new": [key for key, new, _ in placed if new]}

    ids = receipts.accept(tx, caller, "items.added", owner.ref, work)
    results = [
        {**mem0_reads.record(entry), "event": "ADD" if key in ids["new"] else "NONE"}
        for key in ids["keys"]
        if (entry := items.get(tx, owner.id, key))
    ]
    return {"results": results, "receipt": ids["receipt"]}


@reading
def _located(db: Reader, caller: Caller, ids: Iterable[str], action: policy.Action) -> list[Entry]:
    return [mem0_reads.locate(db, caller, id, action)[1] for id in ids]


def update(caller: Caller, changes: Sequence[Mapping[str, Any]]) -> list[Record]:
    """Apply all changes or none. Each has a `memory_id`, and any of `text`, `metadata` and `expiration_date`."""
    entries = _located(caller, [change["memory_id"] for change in changes], policy.WRITE)
    if not all(entry.space for entry in entries):
        raise Invalid("memory_id", "This memory did not come through Mem0's API. Add what is true now instead.")
    texts = [mask(change.get("text", entry.content)) for change, entry in zip(changes, entries, strict=True)]
    return _update(caller, list(zip(entries, changes, texts, notes.embed(texts), strict=True)))


@transactional
def _update(
    tx: Transaction, caller: Caller, edits: Sequence[tuple[Entry, Mapping[str, Any], str, bytes | None]]
) -> list[Record]:
    ids = customers.revise(tx, (customers.find(tx, entry.customer).id for entry, *_ in edits))
    owners = {owner.ref: owner for owner in ids.values()}
    # One key cannot stand for several receipts, and repeating an update changes nothing.
    by = replace(caller, idempotency=None)
    return [_edit(tx, by, owners[e.customer], e.key, change, text, vector) for e, change, text, vector in edits]


def _active(db: Reader, owner: Customer, key: str) -> Entry:
    if (entry := items.get(db, owner.id, key)) is None:
        raise NotFound("memory")
    return entry


def _edit(
    tx: Transaction,
    caller: Caller,
    owner: Customer,
    key: str,
    change: Mapping[str, Any],
    text: str,
    vector: bytes | None,
) -> Record:
    held, now = _active(tx, owner, key), clock.now()
    expires_at = _end_of(change["expiration_date"]) if "expiration_date" in change else held.expires_at
    data = mask_all(change["metadata"]) if "metadata" in change else held.data
    text = text if "text" in change else held.content

    def work(receipt: str) -> receipts.Ids:
        address = notes.address(mem0_reads.id_of(held))  # No longer the place of its first words.
        items.change(tx, owner.id, key, {"address": address, "data": data, "updated_at": now})
        if (text, expires_at) != (held.content, held.expires_at):
            before = memories.evidence_for(tx, owner.id, key)
            note = Note(text, vector, max(now, *(item.said_at for item in before)), expires_at)
            if text == held.content:
                note = replace(note, confidence=min(item.confidence for item in before))
            elif any(item.message_id for item in before):  # What was extracted must follow.
                draft = Draft(held.role or "user", text)
                note = note.citing(_converse(tx, owner, held.run_id, [draft], note.said_at, receipt)[0])
            notes.write(tx, owner.id, [(key, note)], receipt)
        return {"key": key}

    receipt = receipts.accept(tx, caller, "item.updated", owner.ref, work)["receipt"]
    edited = items.get(tx, owner.id, key) or replace(held, content=text, expires_at=expires_at)  # It may have lapsed.
    return {**mem0_reads.record(edited), "text": edited.content, "receipt": receipt}


@reading
def _with_extracted(db: Reader, customer: str, entries: Sequence[Entry]) -> list[int]:
    extracted = items.drawn_only_from(db, customers.find(db, customer).id, [e.key for e in entries if e.space])
    return sorted({*(entry.memory_id for entry in entries), *extracted})


def _forget(caller: Caller, entries: Iterable[Entry]) -> list[str]:
    """Forget memories, with those that were extracted from them alone. Returns a receipt for each customer."""
    by_customer = defaultdict(list)
    for entry in entries:
        by_customer[entry.customer].append(entry)
    by = replace(caller, idempotency=None)
    return [requests.forget(by, ref, _with_extracted(ref, own))["receipt"] for ref, own in by_customer.items()]


def delete(caller: Caller, ids: Sequence[str]) -> list[str]:
    return _forget(caller, _located(caller, ids, policy.FORGET))


def delete_matching(caller: Caller, wanted: Mapping[str, Any]) -> list[str]:
    def matching(db: Reader) -> list[Entry]:
        owners, passes = mem0_reads.select(db, caller, wanted, policy.FORGET)
        return [entry for owner in owners for entry in items.entries(db, owner.id) if passes(entry)]

    return _forget(caller, reading(matching)())


def delete_entity(caller: Caller, kind: str, name: str) -> list[str]:
    if kind == "user":
        return [requests.erase(caller, name)["receipt"]]
    return delete_matching(caller, {f"{kind}_id": {"eq": name}})
