"""The vocabulary in force: the one that an admin uploaded last, else the file in the settings, else the default."""

from functools import lru_cache
from pathlib import Path

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.delivery import events, receipts
from domain.vocabulary.model import Vocabulary, parse
from storage.ledger import vocabularies
from storage.ledger.engine import Reader, Transaction, reading, transactional
from storage.ledger.outbox import emit
from storage.settings import settings

DEFAULT = Path(__file__).with_name("wealth.toml")


def _source(db: Reader, id: int | None) -> str:
    return vocabularies.source(db, id) if id else (settings().vocabulary or DEFAULT).read_text("utf-8-sig")


@lru_cache(maxsize=2)
def _parsed(id: int | None) -> Vocabulary:
    return parse(reading(_source)(id))


def vocabulary(db: Reader) -> Vocabulary:
    return _parsed(vocabularies.newest_id(db))


@reading
def source(db: Reader, caller: Caller) -> str:
    guard.require(db, caller, policy.ADMINISTER)
    return _source(db, vocabularies.newest_id(db))


@transactional
def replace(tx: Transaction, caller: Caller, source: str) -> receipts.Ids:
    guard.require(tx, caller, policy.ADMINISTER)
    parse(source)

    def work(receipt: str) -> receipts.Ids:
        emit(tx, events.VOCABULARY_CHANGED, receipt, after=0)
        return {"version": vocabularies.add(tx, source)}

    return receipts.accept(tx, caller, "vocabulary.replaced", None, work)
