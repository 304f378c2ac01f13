"""Vocabularies that admins have uploaded. The newest is in force."""

import sqlalchemy as sa

from storage.ledger.engine import Reader, Transaction
from storage.ledger.tables.memory import vocabularies

_NEWEST = sa.select(sa.func.max(vocabularies.c.id))


def newest_id(db: Reader) -> int | None:
    id: int | None = db.execute(_NEWEST).scalar()
    return id


def source(db: Reader, id: int) -> str:
    text: str = db.execute(sa.select(vocabularies.c.source).where(vocabularies.c.id == id)).scalar_one()
    return text


def add(tx: Transaction, source: str) -> int:
    return tx.execute(vocabularies.insert(), {"source": source}).lastrowid
