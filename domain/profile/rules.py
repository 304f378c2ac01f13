"""Which memories are facts, and the profile that they make."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from domain.business.rules import investor_type
from domain.vocabulary.model import Vocabulary
from storage.ledger.business import Assessment
from storage.ledger.memories import Memory
from storage.ledger.profiles import Profile


def is_fact(memory: Memory) -> bool:
    return memory.evidence_count >= 2 or memory.confidence >= 0.90


def fields(vocabulary: Vocabulary, facts: Iterable[Memory]) -> dict[str, Any]:
    """Facts fill only the fields that the vocabulary lists."""
    profile: dict[str, Any] = {}
    for fact in facts:
        if path := vocabulary.profile_path(fact.key):
            group = profile
            for name in path[:-1]:
                group = group.setdefault(name, {})
            dated = vocabulary.entries[fact.key].type == "amount"
            group[path[-1]] = {"amount": fact.value, "date": fact.details.get("date")} if dated else fact.value
    return profile


def profile(vocabulary: Vocabulary, facts: Iterable[Memory], assessment: Assessment | None, at: datetime) -> Profile:
    """The investor type comes from the latest assessment alone. Once that has expired, no earlier one stands in."""
    expires_at = assessment.expires_at if assessment else None
    return Profile(0, investor_type(assessment, at), fields(vocabulary, facts), None, expires_at)
