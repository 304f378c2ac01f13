"""The part of forgetting that happens in the accepting transaction, under the customer's lock: all of the ledger's."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from domain.delivery import events as memory_events
from domain.delivery.receipts import Ids
from domain.forgetting import echoes, events, tombstones
from domain.forgetting.subjects import Erasure, Forgotten, subjects
from domain.forgetting.words import Words
from domain.profile import building
from domain.vocabulary.current import vocabulary as current_vocabulary
from storage.ledger import conversations, customers, erasures, memories, removal, walk
from storage.ledger.engine import Transaction
from storage.ledger.memories import Evidence
from storage.ledger.outbox import emit


def everything_of(tx: Transaction, customer_id: int, mode: str, receipt: str) -> Ids:
    erasure = Erasure(customers.reset(tx, customer_id), mode, receipt)
    said = tombstones.of_stored(conversations.all_messages(tx, customer_id))
    sources = map(tombstones.of_source, memories.evidence_outside_messages(tx, customer_id))
    tombstones.lay(tx, customer_id, mode, [tombstones.EVERY_KEY, *said, *sources])
    last_ids = walk.last_ids(tx, customer_id)
    for subject in subjects():
        if subject.erase:
            subject.erase(tx, erasure)
    spared = removal.KEPT_BY_INVALIDATE if mode == "invalidate" else ()
    if spared:
        removal.invalidate(tx, customer_id)
        for table in walk.erasable(sparing=(*spared, *removal.DERIVED)):
            walk.withhold(tx, table, customer_id, receipt)
    removed = walk.remove(tx, customer_id, spared)
    emit(tx, memory_events.PROFILE_REBUILD_REQUESTED, receipt, customer_id)
    _ask_for_checks(tx, erasure, "customer", last_ids=last_ids)
    return {"mode": mode, "rows": removed}


def memories_of(tx: Transaction, customer_id: int, keys: Collection[str], mode: str, receipt: str) -> Ids:
    erasure = Erasure(customers.reset(tx, customer_id), mode, receipt)
    vocabulary = current_vocabulary(tx)
    versions = removal.versions(tx, customer_id, keys)
    evidence = [item for key in keys for item in memories.evidence_for(tx, customer_id, key)]
    quotes = [*(item.quote for item in evidence), *(content for *_, content in versions)]
    if mode == "delete":
        quotes += removal.drop_withheld(tx, customer_id, keys)
    sources = [tombstones.of_source(item) for item in evidence if item.message_id is None]
    tombstones.lay(tx, customer_id, mode, [*map(tombstones.of_key, keys), *sources])
    removal.drop_keys(tx, customer_id, keys, erasure.keeper)

    building.rebuild(tx, vocabulary, customer_id, receipt)
    paths = [path for key in keys if (path := vocabulary.profile_path(key))]
    removal.change_profiles(tx, customer_id, partial(_without, paths))
    words = echoes.words_of(vocabulary, [(key, value) for _, key, value, _ in versions], quotes)
    return _take_out(tx, erasure, words, evidence, keys, [id for id, *_ in versions])


def statements_of(tx: Transaction, customer_id: int, statements: Sequence[Evidence], mode: str, receipt: str) -> Ids:
    erasure = Erasure(customers.reset(tx, customer_id), mode, receipt)
    stated, quotes = [(item.key, item.value) for item in statements], [item.quote for item in statements]
    return _take_out(tx, erasure, echoes.words_of(current_vocabulary(tx), stated, quotes), statements, (), [])


def _without(paths: Sequence[Sequence[str]], fields: dict[str, Any]) -> dict[str, Any]:
    kept = {}
    for name, value in fields.items():
        rests = [path[1:] for path in paths if path[0] == name]
        if not rests:
            kept[name] = value
        elif all(rests) and isinstance(value, dict) and (group := _without(rests, value)):
            kept[name] = group
    return kept


def _scrub_fields(words: Words, held: Collection[str], value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _scrub_fields(words, held, item) for name, item in value.items()}
    return value if isinstance(value, str) and value in held else words.scrub(value, words.found_in)


def _take_out(
    tx: Transaction, erasure: Erasure, words: Words, evidence: Sequence[Evidence], keys: Collection[str], ids: list[int]
) -> Ids:
    customer = erasure.customer
    message_ids = _rewrite_messages(tx, erasure, words, {item.message_id for item in evidence if item.message_id})
    forgotten = Forgotten(customer, erasure.mode, erasure.receipt, frozenset(keys), frozenset(ids), message_ids, words)
    for subject in subjects():
        if subject.forget:
            subject.forget(tx, forgotten)
    for table in walk.erasable(sparing=removal.NOT_SCRUBBED):
        walk.scrub(tx, table, customer.id, partial(words.scrub, holds=words.found_in), erasure.keeper)
    # An older vocabulary may have filed the words under another field. What other memories put there stays.
    held = removal.texts_held(tx, customer.id)
    removal.change_profiles(tx, customer.id, partial(_scrub_fields, words, held))
    if erasure.mode == "delete":
        removal.scrub_withheld(tx, customer.id, words.scrub)
    _ask_for_checks(tx, erasure, "memories", memories=ids)
    return {"mode": erasure.mode, "memories": ids, "messages": len(message_ids)}


def _rewrite_messages(tx: Transaction, erasure: Erasure, words: Words, quoted: set[int]) -> frozenset[int]:
    customer = erasure.customer
    said = conversations.all_messages(tx, customer.id)
    changes = list(echoes.rewritten(said, words, removal.quotes_by_message(tx, quoted)))
    tombstones.lay(tx, customer.id, erasure.mode, tombstones.of_stored(message for message, _ in changes))
    for message, content in changes:
        removal.rewrite_message(tx, customer, message.id, content, erasure.keeper)
    return frozenset(message.id for message, _ in changes)


def _ask_for_checks(tx: Transaction, erasure: Erasure, scope: str, **gone: object) -> None:
    id = erasures.add(tx, erasure.customer.id, erasure.receipt, erasure.mode, scope)
    emit(tx, events.DELETION_REQUESTED, erasure.receipt, erasure.customer.id, erasure=id, **gone)
