"""Choosing memories for a query."""

import math
from collections.abc import Mapping, Sequence
from datetime import datetime

import numpy as np

from domain.recall.terms import Terms, terms
from storage.ledger.memories import Memory

SIMILARITY_WEIGHT = 0.7  # Resembling the query must not outweigh being known.


def standing(memory: Memory, now: datetime) -> float:
    days = max((now - memory.last_said_at).total_seconds(), 0) / 86_400
    return memory.confidence * math.exp(-days / 365)


def _match(memory: Memory, query: Terms, similarity: float) -> float:
    own = terms(f"{memory.content} {memory.key} {memory.value}")
    return similarity + (float(np.isin(query, own).mean()) if len(query) else 0)


def choose(
    memories: Sequence[Memory], query: Terms, similarities: Mapping[int, float], limit: int, now: datetime
) -> list[tuple[Memory, float]]:
    """The best by score, except that with more memories than places, the best matches keep half of them."""
    scores = {m.id: round(max(standing(m, now), SIMILARITY_WEIGHT * similarities.get(m.id, 0)), 3) for m in memories}
    matches = {m.id: _match(m, query, similarities.get(m.id, 0)) for m in memories}
    ranked = sorted(memories, key=lambda m: (-scores[m.id], -matches[m.id], -m.id))
    if len(ranked) > limit:
        best = sorted((m.id for m in ranked if matches[m.id] > 0), key=lambda id: -matches[id])[: (limit + 1) // 2]
        chosen = {*best, *[m.id for m in ranked if m.id not in best][: limit - len(best)]}
        ranked = [m for m in ranked if m.id in chosen]
    return [(memory, scores[memory.id]) for memory in ranked]
