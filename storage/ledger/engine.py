"""Connections and units of work."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import orjson
import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from storage.errors import NotConfigured, Unavailable
from storage.process import per_process
from storage.settings import settings

P = ParamSpec("P")
T = TypeVar("T")

ATTEMPTS = 5
DEADLOCK = 1213
# Too many connections, shutting down, lock wait over, query killed, no way to connect, connection lost.
OUTAGES = {1040, 1053, 1205, 1317, 2002, 2003, 2006, 2013, 2055}
AUTOCOMMIT: dict[str, Any] = {"isolation_level": "AUTOCOMMIT", "skip_autocommit_rollback": True}
SESSION = (
    "time_zone = '+00:00'",
    "innodb_lock_wait_timeout = 20",
    "transaction_isolation = 'READ-COMMITTED'",  # Otherwise an open claim on the outbox blocks the API's inserts.
    "eq_range_index_dive_limit = 0",  # Otherwise 200 ids or more are planned on old statistics, and may scan the table.
)


class Reader:
    """A connection on which each statement stands alone."""

    def __init__(self, connection: sa.Connection) -> None:
        self.execute = connection.execute


class Transaction(Reader):
    """A unit of work: it commits when its function returns, and rolls back otherwise."""

    def __init__(self, connection: sa.Connection) -> None:
        super().__init__(connection)
        self.deferred: dict[sa.Table, list[dict[str, Any]]] = {}
        self.after_commit: list[Callable[[], None]] = []

    def insert_at_commit(self, table: sa.Table, row: dict[str, Any]) -> None:
        """Add a row that this transaction does not read back. All such rows of a table take one statement."""
        self.deferred.setdefault(table, []).append(row)


def _create(patience: int = 120, **options: Any) -> sa.Engine:
    if not (url := settings().mysql_url):
        raise NotConfigured("mysql")
    # If the last two differed, PyMySQL would set the socket's time-out at each call.
    timeouts = {"connect_timeout": 2, "read_timeout": patience, "write_timeout": patience}
    return sa.create_engine(
        url,
        connect_args={"init_command": "SET " + ", ".join(SESSION), "charset": "utf8mb4", **timeouts},
        json_serializer=lambda value: orjson.dumps(value).decode(),
        json_deserializer=orjson.loads,
        hide_parameters=True,
        pool_size=16,
        max_overflow=32,
        pool_timeout=5,
        pool_recycle=3600,
        pool_use_lifo=True,
        pool_reset_on_return=None,  # Closing a connection rolls back what is open. The pool would, even after a commit.
        **options,
    )


@per_process
def writer() -> sa.Engine:
    return _create()


@per_process
def reader() -> sa.Engine:
    return _create(**AUTOCOMMIT)


@per_process
def _glancer() -> sa.Engine:
    return _create(patience=2, **AUTOCOMMIT)


def error_number(error: DBAPIError) -> object:
    return error.orig.args[0] if error.orig and error.orig.args else None


@contextmanager
def _outages() -> Iterator[None]:
    try:
        yield
    except sa.exc.TimeoutError as error:
        raise Unavailable("mysql") from error
    except DBAPIError as error:
        if error.connection_invalidated or error_number(error) in OUTAGES:
            raise Unavailable("mysql") from error
        raise


def _attempt(engine: sa.Engine, work: Callable[[sa.Connection], T]) -> T:
    """Run and commit `work`, again after a deadlock or on a pooled connection that the server had closed."""
    attempt = 1
    with _outages():
        while True:
            with engine.connect() as connection:
                try:
                    result = work(connection)
                except DBAPIError as error:
                    if attempt == ATTEMPTS or not (error.connection_invalidated or error_number(error) == DEADLOCK):
                        raise
                else:
                    if engine is writer():
                        connection.commit()  # Never repeated: a commit whose answer was lost may have happened.
                    return result
            time.sleep(random.uniform(0, 0.005 * 2**attempt))
            attempt += 1


@cache
def _insert(table: sa.Table) -> sa.Insert:
    return table.insert().inline()


def transactional(work: Callable[Concatenate[Transaction, P], T]) -> Callable[P, T]:
    """Give a function its own transaction as its first argument. It may be run again, so it keeps no outside state."""

    @wraps(work)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        def unit(connection: sa.Connection) -> tuple[Transaction, T]:
            tx = Transaction(connection)
            result = work(tx, *args, **kwargs)
            for table, rows in tx.deferred.items():
                tx.execute(_insert(table), rows)
            return tx, result

        tx, result = _attempt(writer(), unit)
        for callback in tx.after_commit:
            callback()
        return result

    return run


def reading(work: Callable[Concatenate[Reader, P], T], engine: Callable[[], sa.Engine] = reader) -> Callable[P, T]:
    """Give a function a connection without a transaction as its first argument."""

    @wraps(work)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        return _attempt(engine(), lambda connection: work(Reader(connection), *args, **kwargs))

    return run


def glancing(work: Callable[Concatenate[Reader, P], T]) -> Callable[P, T]:
    """`reading`, for a lookup by key. Each request starts with one, so a server that hangs is found out in seconds."""
    return reading(work, _glancer)


@glancing
def ping(db: Reader) -> None:
    db.execute(sa.select(1))
