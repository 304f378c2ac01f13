"""What extractors read, and what they find."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass(frozen=True)
class Turn:
    """A customer's message, and the turn before it: the question that it may answer, or the words that it corrects."""

    text: str
    said_at: datetime
    previous: str = ""


@dataclass(frozen=True)
class Claim:
    key: str
    value: Any
    quote: str  # The customer's own words, exactly as they stand in the message.
    confidence: float
    details: dict[str, Any] = field(default_factory=dict)  # `amount`, and `date` as YYYY-MM-DD.
