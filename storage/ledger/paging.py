"""Pages of rows, by the id of the last row seen."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import sqlalchemy as sa

from storage.ledger.engine import Reader
from storage.ledger.schema import Query

T = TypeVar("T")


@dataclass(frozen=True)
class Window:
    cursor: int | None = None
    limit: int = 200


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    next: str | None


def page(
    db: Reader,
    record: Callable[..., T],
    query: Query,
    window: Window,
    *order: sa.Column[Any],
    newest_first: bool = False,
) -> Page[T]:
    """One page of `query`, sorted by `order`, whose last column is a unique integer."""
    *leading, unique = order
    if window.cursor is not None:
        last = unique.table.alias()
        values = [sa.select(last.c[c.name]).where(last.c[unique.name] == window.cursor) for c in leading]
        seen = sa.tuple_(*(value.scalar_subquery() for value in values), sa.literal(window.cursor))
        query = query.where(sa.tuple_(*order) < seen if newest_first else sa.tuple_(*order) > seen)
    query = query.order_by(*(column.desc() if newest_first else column for column in order))
    rows = db.execute(query.add_columns(unique.label("cursor")).limit(window.limit + 1)).all()
    kept = rows[: window.limit]
    return Page([record(*row[:-1]) for row in kept], str(kept[-1][-1]) if len(rows) > len(kept) else None)


def every(read: Callable[[Window], Page[T]], size: int = Window.limit) -> Iterator[T]:
    """The items of all pages. Each page is read when it is reached."""
    found = read(Window(None, size))
    yield from found.items
    while found.next:
        found = read(Window(int(found.next), size))
        yield from found.items
