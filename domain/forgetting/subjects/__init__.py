"""What each subject does about forgetting and export. Each module here declares its `SUBJECT`.

A table with a `customer_id` column needs no hook, because the schema is walked:

- erasing a customer removes their rows from every `erasure="delete"` table, in the accepting transaction and in both
  modes (`invalidate` first copies them to `withheld_rows`, which no read touches). The customer's id stays the same;
- forgetting a memory takes its quoted words out of those tables' text and JSON columns;
- an export holds the customer's rows of every table, and an import puts them back under new ids, by foreign keys.

So work in flight must look its rows up again under the customer's lock, and end as `dropped` when they are gone.
Every forgetting raises `Customer.reset_revision`: a copy outside the ledger that is older than that must not be read.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from domain.access.callers import Caller
from domain.forgetting.words import Words
from storage.discovery import modules_of
from storage.ledger.customers import Customer
from storage.ledger.engine import Reader, Transaction
from storage.ledger.rows import Row


@dataclass(frozen=True)
class Erasure:
    """A whole customer is being erased. They are locked, and their revision is raised."""

    customer: Customer
    mode: str  # `delete` or `invalidate`
    receipt: str

    @property
    def keeper(self) -> str | None:
        """The receipt under which changed rows are withheld, if they are."""
        return self.receipt if self.mode == "invalidate" else None


@dataclass(frozen=True)
class Forgotten(Erasure):
    """Some of a customer's memories are being forgotten. `words` lasts only as long as the transaction."""

    keys: frozenset[str]
    memory_ids: frozenset[int]
    message_ids: frozenset[int]  # The messages that lost words: those quoted, and the echoes.
    words: Words


@dataclass(frozen=True)
class Subject:
    """Every hook is optional."""

    name: str
    # In the accepting transaction, before the walk: rows without a `customer_id`, and kept rows that need scrubbing.
    erase: Callable[[Transaction, Erasure], None] | None = None
    # In the accepting transaction: what the walk cannot see, such as paraphrases, rows that name a forgotten memory by
    # id, and work in flight that has read one.
    forget: Callable[[Transaction, Forgotten], None] | None = None
    # Afterwards, for either kind: remove what predates `reset_revision` from Redis or files, look again, and return how
    # many items are still there. It is tried again until that is 0.
    clean: Callable[[Customer], int] | None = None
    # JSON for what is held outside the tables with a `customer_id`.
    export: Callable[[Reader, Customer], Any] | None = None
    # After an import has put the rows back. It gets what `export` gave, if anything, and the receipt for its events.
    restore: Callable[[Transaction, Customer, Any, str], None] | None = None
    # Tables left out of an export that the customer asks for with their own key.
    not_for_customers: tuple[str, ...] = ()
    # By table, a test for the rows that a key's holder may not read, and that an export over HTTP therefore leaves out.
    unreadable: Callable[[Reader, Caller, Customer], Mapping[str, Callable[[Row], bool]]] | None = None
    # Changes to a row on its way back in, by table. It gets the row and the new id of each old one so far, by table.
    adapt: Mapping[str, Callable[[dict[str, Any], Mapping[str, Mapping[Any, Any]]], None]] | None = None


@cache
def subjects() -> list[Subject]:
    return [module.SUBJECT for module in modules_of(__name__)]
