"""What a reader is given, and what it gives back."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

from domain.vocabulary.model import Entry, Vocabulary


@dataclass(frozen=True)
class Context:
    vocabulary: Vocabulary
    entry: Entry
    today: date
    before: str  # The turn before.
    asked: bool  # The turn before asked for this key, or this one corrects it.
    personal: bool  # The message speaks in the first person somewhere, or gives an age.
    on_topic: bool  # The message is about the entry's subject, so ambiguous words count.


@dataclass(frozen=True)
class Reading:
    value: Any
    part: str | None = None
    plain: bool = True
    implied: bool = False  # Gives way to anything that the message says outright.
    details: dict[str, Any] = field(default_factory=dict)


def is_signalled(entry: Entry, text: str) -> bool:
    return bool(entry.patterns.cues.search(text) or entry.patterns.signals.search(text))
