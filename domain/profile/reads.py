"""Reading the profile and its versions."""

import sys
from dataclasses import replace
from datetime import datetime

from domain.access import guard
from domain.access.callers import Caller
from domain.memory import timeline
from domain.profile import rules
from domain.vocabulary.current import vocabulary as current_vocabulary
from storage.ledger import business, memories, profiles
from storage.ledger.engine import Reader, reading
from storage.ledger.memories import Memory
from storage.ledger.paging import Page, Window
from storage.ledger.profiles import Profile


@reading
def current(db: Reader, caller: Caller, customer: str) -> Profile:
    return profiles.current(db, guard.open_for_read(db, caller, customer, "profile").id)


def _as_it_stood(db: Reader, customer_id: int, memory: Memory, time: datetime) -> Memory:
    """A memory with only the evidence that had been given by then."""
    evidence = memories.evidence_for(db, customer_id, memory.key)
    given = [item for item in evidence if item.memory_id == memory.id and item.said_at <= time]
    return (
        memory
        if len(given) in (0, memory.evidence_count)
        else replace(memory, **timeline.summary(timeline.in_order(given)))
    )


@reading
def as_of(db: Reader, caller: Caller, customer: str, time: datetime) -> Profile:
    """The profile by what had been said and assessed at a time, whenever it arrived. No snapshot need match it."""
    owner, vocabulary = guard.open_for_read(db, caller, customer, "profile"), current_vocabulary(db)
    held = memories.held_at(db, owner.id, time, timeline.ON_TIMELINE, Window(limit=sys.maxsize - 1)).items
    then = [_as_it_stood(db, owner.id, memory, time) for memory in held if vocabulary.profile_path(memory.key)]
    return rules.profile(vocabulary, filter(rules.is_fact, then), business.assessment_of(db, owner.id, time), time)


@reading
def versions(db: Reader, caller: Caller, customer: str, window: Window) -> Page[Profile]:
    return profiles.versions(db, guard.open_for_read(db, caller, customer, "profile").id, window)
