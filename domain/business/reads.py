"""Reading a customer's business records."""

from typing import Any

from domain.access import guard
from domain.access.callers import Caller
from storage.ledger import business
from storage.ledger.business import Assessment, Holding, SuitabilityCheck, Trade
from storage.ledger.engine import Reader, reading
from storage.ledger.paging import Page, Window

RECORDS: dict[str, type[Any]] = {"assessment": Assessment, "suitability": SuitabilityCheck, "trade": Trade}


@reading
def events(db: Reader, caller: Caller, customer: str, type: str, window: Window) -> Page[Any]:
    return business.records_of(db, RECORDS[type], guard.open_for_read(db, caller, customer, "events").id, window)


@reading
def holdings(db: Reader, caller: Caller, customer: str) -> list[Holding]:
    return business.holdings_of(db, guard.open_for_read(db, caller, customer, "holdings").id)
