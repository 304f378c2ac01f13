"""Sign-in links and sessions of the console. Each stands for a key, and only its digest is kept."""

import sqlalchemy as sa

from storage.ledger.engine import Reader, Transaction
from storage.ledger.schema import NOW, seconds_from_now
from storage.ledger.tables.console import passes


def add(tx: Transaction, digest: bytes, kind: str, key_id: int, seconds: float) -> None:
    tx.execute(passes.delete().where(passes.c.expires_at < NOW).with_dialect_options(mysql_limit=100))
    tx.execute(passes.insert().values(digest=digest, kind=kind, key_id=key_id, expires_at=seconds_from_now(seconds)))


def key_id(db: Reader, digest: bytes, kind: str) -> int | None:
    valid = passes.c.digest == digest, passes.c.kind == kind, passes.c.expires_at > NOW
    found: int | None = db.execute(sa.select(passes.c.key_id).where(*valid)).scalar()
    return found


def remove(tx: Transaction, digest: bytes) -> bool:
    return bool(tx.execute(passes.delete().where(passes.c.digest == digest)).rowcount)
