"""The record of what was forgotten, which holds no text."""

from domain.access import guard, policy
from domain.access.callers import Caller
from storage.ledger import erasure_log
from storage.ledger.engine import Reader, reading
from storage.ledger.paging import Page, Window


@reading
def listed(db: Reader, caller: Caller, window: Window) -> Page[erasure_log.Entry]:
    guard.require(db, caller, policy.ADMINISTER)
    guard.record(db, caller, "erasures.read")
    return erasure_log.listed(db, window)
