"""Memories that a caller states outright."""

from datetime import datetime
from typing import Any

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.conversations.secrets import mask, mask_all
from domain.delivery import receipts
from domain.errors import Invalid, NotFound, WrongState
from domain.extraction.claims import Claim
from domain.forgetting import tombstones
from domain.memory import writing
from domain.vocabulary.current import vocabulary as current_vocabulary
from domain.vocabulary.model import Vocabulary
from storage import clock
from storage.ledger import customers, memories
from storage.ledger.engine import Transaction, transactional
from storage.ledger.memories import Memory


def _claim(
    vocabulary: Vocabulary, key: str, value: Any, content: str | None, confidence: float, details: dict[str, Any]
) -> Claim:
    """Checked against the vocabulary, and with its secrets masked."""
    vocabulary.check(key, value)
    if mask(key) != key:
        raise Invalid("key", "Holds what looks like a secret. Choose another name.")
    name = key.replace("_", " ")
    value = mask(value, name) if isinstance(value, str) else value
    return Claim(key, value, mask(content, name) if content else str(value), confidence, mask_all(details))


@transactional
def write(
    tx: Transaction,
    caller: Caller,
    customer: str,
    key: str,
    value: Any = None,
    content: str | None = None,
    details: dict[str, Any] | None = None,
    confidence: float = 1.0,
    said_at: datetime | None = None,
) -> tuple[Memory, str]:
    """Write a memory, and return it with its receipt. A customer's own writes only ever make candidates."""
    guard.require(tx, caller, policy.PROPOSE, customer)
    vocabulary = current_vocabulary(tx)
    claim = _claim(vocabulary, key, content if value is None else value, content, confidence, details or {})
    owner = customers.open_for_write(tx, customer)

    def work(receipt: str) -> receipts.Ids:
        statement = [writing.evidence_of(vocabulary, claim, said_at or clock.now(), "direct", receipt)]
        if guard.allows(tx, caller, policy.WRITE, customer):
            written = writing.remember(tx, owner.id, statement, receipt)
        else:
            written = writing.propose(tx, owner.id, statement)
        if written:
            return {"memory": written[0]}
        if any(tombstones.over(tx, owner.id, statement)):
            raise WrongState("forgotten", "This key was forgotten after `said_at`. Only what is said later is kept.")
        raise WrongState("rejected", "A candidate in these words was rejected. State it in other words.")

    ids = receipts.accept(tx, caller, "memory.written", customer, work)
    if (memory := memories.get(tx, owner.id, ids["memory"])) is None:
        raise NotFound("memory")
    return memory, ids["receipt"]
