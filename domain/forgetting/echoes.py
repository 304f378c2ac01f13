"""What is left of a conversation when a memory is forgotten."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from domain.forgetting.words import GAP, Words
from domain.vocabulary.model import NOTE, Vocabulary
from storage.ledger.conversations import Message


def words_of(vocabulary: Vocabulary, stated: Iterable[tuple[str, Any]], quotes: Iterable[str]) -> Words:
    """The words behind keys with their values."""
    texts, cues, labels = [], [], set()
    for key, value in stated:
        entry = vocabulary.entries.get(key)
        if key.startswith(NOTE) or (entry and entry.type == "text"):
            texts.append(str(value))
        else:
            labels.add(str(value))
            if entry:
                cues += entry.parts.get(key.rpartition(":")[2]) or entry.values.get(str(value)) or entry.signals
    # A direct write without words quotes its bare value, and "divorced" or "medium" alone is about anything.
    return Words((quote for quote in quotes if quote not in labels), texts, cues)


def rewritten(
    messages: Iterable[Message], words: Words, other_quotes: Mapping[int, Sequence[str]]
) -> Iterator[tuple[Message, str]]:
    """The messages that lose words, with what they keep. They come by conversation, in the order they were said.

    A message that the memory quoted is in `other_quotes`, and keeps only what other memories quote: its other
    sentences may well explain the forgotten one. Any other loses the sentences that repeat or echo the words.
    """
    replying_in = None
    for message in messages:
        if message.id in other_quotes:
            kept = dict.fromkeys(quote for quote in other_quotes[message.id] if not words.found_in(quote))
            content = " ".join([GAP, *kept])
        elif message.role == "user":
            content = words.scrub(message.content, words.found_in)
        else:
            is_reply = replying_in == message.conversation_id
            content = words.scrub(message.content, words.touched_on if is_reply else words.echoed_in)
        if message.role == "user":
            replying_in = message.conversation_id if content != message.content else None
        if content != message.content:
            yield message, content
