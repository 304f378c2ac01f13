"""Drawing a chat again."""

from domain.access import guard
from domain.access.callers import Caller
from storage import clock
from storage.ledger import conversations
from storage.ledger.conversations import Conversation, Message
from storage.ledger.engine import Reader, reading
from storage.ledger.paging import Page, Window


@reading
def listed(db: Reader, caller: Caller, customer: str, window: Window) -> Page[Conversation]:
    return conversations.listed(db, guard.open_for_read(db, caller, customer, "conversations").id, window)


@reading
def transcript(db: Reader, caller: Caller, customer: str, conversation: str, window: Window) -> Page[Message]:
    return conversations.transcript(db, guard.open_for_read(db, caller, customer, "messages").id, conversation, window)


@reading
def latest(db: Reader, caller: Caller, customer: str, conversation: str, limit: int) -> list[Message]:
    found = conversations.find(db, guard.open_for_read(db, caller, customer, "messages").id, conversation)
    return conversations.before(db, found.id, clock.now(), limit=limit) if found else []
