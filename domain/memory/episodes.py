"""Cutting conversations at their silences, and reading each piece once for each extractor."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

import orjson

from domain.delivery.events import CANDIDATE_REQUESTED, EXTRACTION_REQUESTED
from domain.extraction import extractor
from domain.memory import learning
from domain.memory.events import EPISODE_REQUESTED
from storage import clock
from storage.errors import Postponed
from storage.ledger import customers, episodes
from storage.ledger.engine import Transaction, reading, transactional
from storage.ledger.episodes import Line
from storage.ledger.outbox import Event, Outcome, emit
from storage.models import language

SILENCE = timedelta(minutes=30)
CUSTOMERS_A_BATCH = 50
EPISODES_A_BATCH = 20
MOST_BATCHES = 20  # In one beat, so that a large import does not hold a worker.
LONGEST = 200  # Messages in an episode.


def _first_episode(lines: Sequence[Line]) -> Sequence[Line]:
    ends = (i for i in range(1, len(lines)) if lines[i].created_at - lines[i - 1].created_at >= SILENCE)
    return lines[: next(ends, len(lines))]


def _digest(lines: Sequence[Line], version: str) -> bytes:
    return hashlib.sha256(orjson.dumps([version, [line.id for line in lines]])).digest()


@transactional
def _cut(tx: Transaction, customer_id: int, conversation_id: int, silent_since: datetime) -> None:
    """The messages are read under the customer's lock, so a second beat finds them cut already."""
    customers.lock(tx, [customer_id])
    version = extractor.version()
    for _ in range(EPISODES_A_BATCH):
        lines = _first_episode(episodes.uncut(tx, customer_id, conversation_id, LONGEST))
        if not lines or lines[-1].created_at > silent_since:
            return
        id = episodes.add(
            tx,
            [line.id for line in lines],
            customer_id=customer_id,
            conversation_id=conversation_id,
            started_at=lines[0].created_at,
            ended_at=lines[-1].created_at,
            extractor=version,
            digest=_digest(lines, version),
        )
        emit(tx, EPISODE_REQUESTED, None, customer_id, episode=id)


@transactional
def _read_again(tx: Transaction) -> None:
    version = extractor.version()
    outdated = episodes.read_by_others(tx, version, EPISODES_A_BATCH)
    customers.lock(tx, (customer_id for _, customer_id in outdated))
    for id, customer_id in outdated:
        if episodes.reassign(tx, id, version, _digest(episodes.lines(tx, id), version)):
            emit(tx, EPISODE_REQUESTED, None, customer_id, episode=id)


def cut() -> None:
    silent_since, after = clock.now() - SILENCE, (0, 0)
    for _ in range(MOST_BATCHES):
        if not (found := reading(episodes.silent)(silent_since, after, CUSTOMERS_A_BATCH)):
            break
        for after in found:
            _cut(*after, silent_since)
    _read_again()


def extract(tx: Transaction, events: Sequence[Event]) -> list[Outcome]:
    """Read the episodes' messages that this extractor has not, under their channel's rules."""
    version = extractor.version()
    requests = []
    for event in events:
        lines = episodes.lines(tx, event.payload["episode"])
        unread = [line.id for line in lines if line.role == "user" and line.read_by != version]
        if unread and language.configured():
            _give_way(tx, event.customer_id)
        requests.append(replace(event, payload={"messages": unread}))
    return learning.learn(tx, requests)


def _give_way(tx: Transaction, customer_id: int) -> None:
    """Imported messages are silent at once. Their own events read them first, so that the model is paid once."""
    if episodes.has_unfinished(tx, customer_id, [EXTRACTION_REQUESTED.name, CANDIDATE_REQUESTED.name]):
        raise Postponed("MESSAGES_UNREAD", seconds=30)
