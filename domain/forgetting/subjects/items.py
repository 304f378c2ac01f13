"""Items go with their notes. A message that was kept whole as a note loses the words of what was extracted from it."""

from datetime import timedelta

from domain.forgetting import hiding
from domain.forgetting.subjects import Forgotten, Subject
from domain.forgetting.words import GAP
from domain.items import mem0_reads, notes
from storage import clock
from storage.ledger import items
from storage.ledger.engine import Transaction
from storage.ledger.items import Entry


def _keep_the_rest(tx: Transaction, forgotten: Forgotten, entry: Entry) -> None:
    rest = " ".join(forgotten.words.scrub(entry.content, forgotten.words.found_in).replace(GAP, " ").split())
    if not rest or forgotten.words.found_in(rest):
        return
    columns = {name: getattr(entry, name) for name in ("space", "role", "created_at", "updated_at", *items.SCOPES)}
    data = forgotten.words.scrub(entry.data, forgotten.words.found_in)
    address = notes.address(mem0_reads.id_of(entry))
    items.add(tx, forgotten.customer.id, entry.key, {**columns, "data": data, "address": address})
    after_the_tombstone = clock.now() + timedelta.resolution
    note = notes.Note(rest, None, after_the_tombstone, entry.expires_at, notes.OVERHEARD)
    notes.write(tx, forgotten.customer.id, [(entry.key, note)], forgotten.receipt)


def forget(tx: Transaction, forgotten: Forgotten) -> None:
    customer_id = forgotten.customer.id
    if 0 < items.remove(tx, customer_id, forgotten.keys) == len(forgotten.keys):
        return  # Items alone were forgotten. Another item with the same words is a memory of its own.
    kept_whole = items.versions_with(tx, customer_id, notes.OVERHEARD)
    if keys := {key for key, content in kept_whole if forgotten.words.found_in(content)}:
        entries = [entry for key in sorted(keys) if (entry := items.get(tx, customer_id, key))]
        hiding.memories_of(tx, customer_id, keys, forgotten.mode, forgotten.receipt)
        for entry in entries:
            _keep_the_rest(tx, forgotten, entry)


SUBJECT = Subject("items", forget=forget)
