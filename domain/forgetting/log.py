"""The record of what was forgotten, which holds no text."""

from domain.access import guard, policy
from domain.access.callers import Caller
from storage.ledger import erasures
from storage.ledger.engine import Reader, reading
from storage.ledger.paging import Page, Window


@reading
def listed(db: Reader, caller: Caller, window: Window) -> Page[erasures.Entry]:
    guard.require(db, caller, policy.ADMINISTER)
    guard.record(db, caller, "erasures.read")
    return erasures.listed(db, window)
