"""Reading the profile and its versions."""

from domain.access import guard
from domain.access.callers import Caller
from storage.ledger import profiles
from storage.ledger.engine import Reader, reading
from storage.ledger.paging import Page, Window
from storage.ledger.profiles import Profile


@reading
def current(db: Reader, caller: Caller, customer: str) -> Profile:
    return profiles.current(db, guard.open_for_read(db, caller, customer, "profile").id)


@reading
def versions(db: Reader, caller: Caller, customer: str, window: Window) -> Page[Profile]:
    return profiles.versions(db, guard.open_for_read(db, caller, customer, "profile").id, window)
