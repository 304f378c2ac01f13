"""Telling which messages stand behind a memory that has since been replaced."""

from collections.abc import Sequence
from functools import cache

from domain.forgetting.words import Words
from domain.recall.terms import terms
from domain.vocabulary.current import vocabulary as current_vocabulary
from domain.vocabulary.model import Vocabulary
from storage.ledger import conversations, message_index
from storage.ledger.conversations import Message
from storage.ledger.engine import Reader
from storage.ledger.message_index import Statement


def marked(db: Reader, customer_id: int, ids: Sequence[int]) -> dict[int, tuple[Message, bool]]:
    """Those of the messages that may still be recalled, each with whether it states or echoes a superseded memory."""
    found, changed = message_index.found(db, customer_id, ids)
    replies = [message for message, _ in found.values() if message.role == "assistant"]
    statements = message_index.statements_on_changed_keys(db, customer_id) if replies and changed else []
    return found | {reply.id: (reply, True) for reply in _echoes(db, replies, statements)}


def _cues(vocabulary: Vocabulary, statement: Statement) -> list[str]:
    """The vocabulary's words for what was stated, by which a paraphrase is known."""
    if (entry := vocabulary.entries.get(statement.key)) is None:
        return []
    return [*entry.values.get(str(statement.value), []), *entry.parts.get(statement.key.rpartition(":")[2], [])]


def _held_when(reply: Message, statements: Sequence[Statement]) -> list[Statement]:
    """For each key, the last statement ahead of the reply, if it has been superseded since."""
    ahead = (s for s in statements if (s.said_at, s.message_id or 0) < (reply.created_at, reply.id))
    return [statement for statement in {s.key: s for s in ahead}.values() if statement.superseded]


def _echoes(db: Reader, replies: Sequence[Message], statements: Sequence[Statement]) -> list[Message]:
    if not statements:
        return []
    vocabulary = current_vocabulary(db)
    keywords = cache(lambda text: set(terms(text).tolist()))
    words_of = cache(lambda quote, *cues: Words([quote], cues=cues))

    def is_echo(reply: Message, statement: Statement) -> bool:
        cues = _cues(vocabulary, statement)
        if keywords(reply.content).isdisjoint(keywords(" ".join([statement.quote, *cues]))):
            return False
        words = words_of(statement.quote, *cues)
        if words.echoed_in(reply.content):
            return True
        if statement.message_id is None or not words.touched_on(reply.content):
            return False
        previous = conversations.before(db, reply.conversation_id, reply.created_at, reply.id)
        return [message.id for message in previous] == [statement.message_id]

    return [reply for reply in replies if any(is_echo(reply, s) for s in _held_when(reply, statements))]
