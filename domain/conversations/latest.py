"""The end of a conversation."""

from domain.access import guard
from domain.access.callers import Caller
from storage import clock
from storage.ledger import conversations
from storage.ledger.conversations import Message
from storage.ledger.engine import Reader, reading


@reading
def latest(db: Reader, caller: Caller, customer: str, conversation: str, limit: int) -> list[Message]:
    found = conversations.find(db, guard.open_for_read(db, caller, customer, "messages").id, conversation)
    return conversations.before(db, found.id, clock.now(), limit=limit) if found else []
