"""Working memory. A member of staff's private notes stay out of an export."""

from dataclasses import replace
from typing import Any

import orjson

from domain.errors import Invalid
from domain.forgetting.subjects import Subject
from domain.working import items, memory
from storage import clock, working
from storage.ledger.customers import Customer
from storage.ledger.engine import Reader, Transaction


def export(_: Reader, customer: Customer) -> dict[str, list[Any]]:
    def is_shown(item: items.Item) -> bool:
        return item.only_for is None and item.expires_at > clock.now() and item.revision >= customer.reset_revision

    held = working.copy_out(customer.id)
    return {chat: [orjson.loads(item) for item in own if is_shown(items.loaded(item))] for chat, own in held.items()}


def restore(_: Transaction, customer: Customer, exported: Any, receipt: str) -> None:
    try:
        found = {chat: [items.loaded(orjson.dumps(item)) for item in own] for chat, own in (exported or {}).items()}
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise Invalid("subjects.working_memory", "Not as it was exported.") from error
    for chat, own in found.items():
        if current := {item.id: orjson.dumps(replace(item, revision=customer.revision)) for item in own}:
            working.copy_in(customer.id, chat, current)


SUBJECT = Subject("working_memory", clean=memory.clean, export=export, restore=restore)
