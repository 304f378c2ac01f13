"""The scan: every customer against every rule, a page at a time, under one lease."""

import logging
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from domain.access import callers, guard, policy
from domain.access.callers import Caller
from domain.errors import WrongState
from domain.mail import notifications
from domain.risk import rules
from domain.risk.rules import Finding
from domain.webhooks.announcing import announce
from storage import clock
from storage.ledger import business, customers, locks, risk
from storage.ledger.engine import Reader, Transaction, reading, transactional
from storage.ledger.paging import Page, Window
from storage.ledger.risk import Scan
from storage.settings import settings
from storage.settings.risk import risk_settings

log = logging.getLogger(__name__)

NAME = "risk-scan"
LEASE_SECONDS = 60
WORKING_SECONDS = 50  # No page starts after this, so that the last one ends inside the lease.
PAGE = 250  # A page's customers wait for its alerts to be written.


@dataclass(frozen=True)
class _Change:
    new: list[Finding]
    ended: list[int]


def _changes(db: Reader, page: Mapping[int, str]) -> dict[int, _Change]:
    """How the alerts differ from what the rules find now, for the customers where they do."""
    for ref in page.values():
        guard.require(db, callers.job(NAME, ref), policy.READ, ref)
    ids = list(page)
    assessments, holdings = business.assessments_for(db, ids), business.holdings_for(db, ids)
    said, standing = risk.statements_for(db, ids, rules.KEYS), risk.standing(db, ids)
    shared = clock.now(), settings().timezone, risk_settings().risk_concentration
    changes = {}
    for id in ids:
        found = {
            f.cause: f for f in rules.findings(rules.Position(assessments.get(id), holdings[id], said[id], *shared))
        }
        if found.keys() != standing[id].keys():
            new = [finding for cause, finding in found.items() if cause not in standing[id]]
            changes[id] = _Change(new, [alert for cause, alert in standing[id].items() if cause not in found])
    return changes


@transactional
def _apply(tx: Transaction, token: str, page: Mapping[int, str]) -> Counter[str]:
    """Judge these customers again under their locks, so that no alert cites what has just been forgotten."""
    if not locks.renew(tx, NAME, token, LEASE_SECONDS):
        raise WrongState("scan_running", "This scan stalled, and another one took over.")
    customers.lock(tx, page)
    changes = _changes(tx, page)
    ended = [alert for change in changes.values() for alert in change.ended]
    new = [(id, finding) for id, change in changes.items() for finding in change.new]
    risk.change(tx, ended, standing=None, cleared_at=clock.now())
    risk.add(tx, [{"customer_id": id, **vars(finding)} for id, finding in new])
    standing = risk.standing(tx, list(changes))
    for id, finding in new:
        alert = standing[id][finding.cause]
        guard.record(tx, callers.job(NAME, page[id]), "alert.raised", page[id], alert=alert)
        announce(tx, "alert.raised", id, alert=alert, rule=finding.rule, severity=finding.severity)
        notifications.risk_alert(tx, id, alert)
    return Counter(raised=len(new), cleared=len(ended))


def _pages(start: int) -> Iterator[dict[int, str]]:
    """Every customer once: those after `start`, and then those up to it."""
    for after, last in ((start, None), (0, start)):
        while page := reading(risk.customers_after)(after, last, PAGE):
            yield page
            after = max(page)


@transactional
def _record(tx: Transaction, /, caller: Caller, **row: object) -> Scan:
    scan = risk.add_scan(tx, started_by=caller.identity, finished_at=clock.now(), **row)
    guard.record(tx, caller, "risk.scanned", scan=scan.id, scanned=scan.scanned, raised=scan.raised)
    return scan


def _sweep(caller: Caller, token: str) -> Scan:
    """One that runs out of time says where, and the next starts there: no customer is left out for good."""
    started_at, deadline = clock.now(), time.monotonic() + WORKING_SECONDS
    before = reading(risk.listed_scans)(Window(limit=1)).items
    counts, last, stopped_after = Counter(scanned=0, raised=0, cleared=0), None, None
    for page in _pages(before[0].stopped_after or 0 if before else 0):
        if last and time.monotonic() > deadline:
            stopped_after = last
            break
        if changed := reading(_changes)(page):
            counts.update(_apply(token, {id: page[id] for id in changed}))
        counts["scanned"] += len(page)
        last = max(page)
    return _record(caller, started_at=started_at, stopped_after=stopped_after, **counts)


def _leased(caller: Caller) -> Scan | None:
    if (token := transactional(locks.lease)(NAME, LEASE_SECONDS)) is None:
        return None
    try:
        return _sweep(caller, token)
    finally:
        transactional(locks.release)(NAME, token)


def run(caller: Caller) -> Scan:
    reading(guard.require)(caller, policy.WATCH_RISK)
    if (scan := _leased(caller)) is None:
        raise WrongState("scan_running", f"Another scan is running. It ends within {LEASE_SECONDS} seconds.")
    return scan


def scheduled() -> Scan | None:
    if (scan := _leased(callers.job(NAME))) is None:
        log.info("Another risk scan is running, so this one is skipped")
    return scan


@reading
def listed(db: Reader, caller: Caller, window: Window) -> Page[Scan]:
    guard.require(db, caller, policy.WATCH_RISK)
    return risk.listed_scans(db, window)
