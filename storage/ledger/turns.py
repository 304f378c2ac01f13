"""The end of a conversation, as a prompt may see it."""

from storage import clock
from storage.ledger import conversations, message_index
from storage.ledger.conversations import Message
from storage.ledger.engine import Reader


def recent(db: Reader, customer_id: int, ref: str, limit: int) -> list[Message]:
    """The last turns in the order they were said, without those that may not be recalled or were superseded."""
    if (conversation := conversations.find(db, customer_id, ref)) is None:
        return []
    last = conversations.before(db, conversation.id, clock.now().replace(year=2999, day=1), limit=limit)
    usable = message_index.found(db, customer_id, [message.id for message in last])
    return [message for message in last if message.id in usable and not usable[message.id][1]]
