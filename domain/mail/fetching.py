"""Fetching mailboxes, each under a lease on its cursor."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.errors import NotFound, WrongState
from domain.mail import gates, intake
from storage import clock
from storage.errors import Failure, Unavailable, code_of
from storage.ledger import locks, mail_cursors
from storage.ledger.engine import Transaction, transactional
from storage.ledger.mail_cursors import Cursor
from storage.mailbox import imap
from storage.mailbox.limits import Unreadable
from storage.renewing import renewing
from storage.settings import settings
from storage.settings.mail import mail_settings

log = logging.getLogger(__name__)

MAX_TRIES = 3
ROUND_SECONDS = 20  # Then the worker turns to reading what it has fetched.


class LeaseLost(Failure):
    pass


@dataclass(frozen=True)
class Lease:
    cursor_id: int
    token: str
    caller: Caller

    def hold(self, tx: Transaction) -> Cursor:
        """Renew the lease and lock the cursor. A worker that has lost the lease writes nothing."""
        held = locks.renew(tx, _lock_name(self.cursor_id), self.token, settings().lease_seconds)
        if not held or (cursor := mail_cursors.lock(tx, self.cursor_id)) is None:
            raise LeaseLost("MAIL_LEASE_LOST")
        return cursor


def _lock_name(cursor_id: int) -> str:
    return f"mailbox:{cursor_id}"


@transactional
def _take(tx: Transaction, caller: Caller, mailbox: str) -> Lease | None:
    cursor = mail_cursors.ensure(tx, mailbox)
    token = locks.lease(tx, _lock_name(cursor.id), settings().lease_seconds) if cursor.status == "ok" else None
    return Lease(cursor.id, token, caller) if token else None


@contextmanager
def _kept(lease: Lease) -> Iterator[None]:
    name = _lock_name(lease.cursor_id)
    try:
        with renewing(partial(transactional(locks.renew), name, lease.token)):
            yield
    finally:
        transactional(locks.release)(name, lease.token)


@transactional
def _begin(tx: Transaction, lease: Lease, uid_validity: int) -> int:
    """The last UID that is done with. After a change of UIDVALIDITY, UIDs mean nothing, and all is fetched again."""
    cursor = lease.hold(tx)
    if cursor.uid_validity == uid_validity:
        return cursor.last_uid
    mail_cursors.update(tx, cursor.id, uid_validity=uid_validity, last_uid=0, trying_uid=None, tries=0)
    if cursor.uid_validity:
        guard.record(tx, lease.caller, "offsite.mail_cursor_reset", cursor=cursor.id)
    return 0


def _block(tx: Transaction, lease: Lease, cursor: Cursor, error: str) -> None:
    mail_cursors.update(tx, cursor.id, status="blocked", error=error)
    guard.record(tx, lease.caller, "offsite.mail_cursor_blocked", cursor=cursor.id, uid=cursor.trying_uid, error=error)


@transactional
def _count_try(tx: Transaction, lease: Lease, uid: int) -> bool:
    """Counted before the work, so that a mail which kills its worker runs out of tries too."""
    cursor = lease.hold(tx)
    tries = cursor.tries if cursor.trying_uid == uid else 0
    if cursor.status == "ok" and tries >= MAX_TRIES:
        _block(tx, lease, cursor, "WORKER_LOST")
    elif cursor.status == "ok":
        mail_cursors.update(tx, cursor.id, trying_uid=uid, tries=tries + 1)
        return True
    return False


@transactional
def _commit(tx: Transaction, lease: Lease, uid: int, arrival: intake.Arrival | None) -> None:
    cursor = lease.hold(tx)
    if arrival:
        id, is_new = intake.store(tx, arrival, None, cursor_id=cursor.id, uid=uid)
        if is_new:
            guard.record(tx, lease.caller, "mail.fetched", mail=id, cursor=cursor.id, problem=arrival.problem)
    mail_cursors.move_past(tx, cursor.id, uid)


@transactional
def _end(tx: Transaction, lease: Lease, error: str | None) -> None:
    cursor = lease.hold(tx)
    if error is None:
        mail_cursors.update(tx, cursor.id, error=None, fetched_at=clock.now())
    elif cursor.status == "ok" and cursor.tries >= MAX_TRIES:
        _block(tx, lease, cursor, error)
    else:
        mail_cursors.update(tx, cursor.id, error=error)


def _arrival(raw: bytes, is_whole: bool) -> intake.Arrival:
    try:
        return intake.prepare(raw) if is_whole else intake.refused(raw, "mail_too_large")
    except Unreadable as refusal:
        return intake.refused(raw, refusal.code)


def _round(lease: Lease, folder_name: str) -> None:
    with imap.opened(folder_name) as folder:
        deadline = time.monotonic() + ROUND_SECONDS
        for uid in folder.uids_after(_begin(lease, folder.uid_validity)):
            if not _count_try(lease, uid):
                return
            fetched = folder.fetch(uid)
            _commit(lease, uid, _arrival(*fetched) if fetched else None)
            if time.monotonic() > deadline:
                return
    _end(lease, None)


def _fetch(caller: Caller, folder: str) -> None:
    if (lease := _take(caller, imap.mailbox_name(folder))) is None:
        return
    with _kept(lease), suppress(LeaseLost):
        try:
            _round(lease, folder)
        except (LeaseLost, Unavailable):
            raise
        except Exception as error:  # This is the job's edge: whatever a mail causes counts against that mail.
            log.exception("mailbox %s could not be fetched", lease.cursor_id)
            _end(lease, code_of(error)[:64])


def fetch_all() -> None:
    if caller := gates.passed():
        for folder in mail_settings().imap_folders:
            _fetch(caller, folder)


def _blocked(tx: Transaction, caller: Caller, id: int) -> Cursor:
    guard.require(tx, caller, policy.HANDLE_MAIL)
    if (cursor := mail_cursors.lock(tx, id)) is None:
        raise NotFound("mailbox")
    if cursor.status != "blocked":
        raise WrongState("not_blocked", "This mailbox is not blocked.")
    return cursor


@transactional
def retry(tx: Transaction, caller: Caller, id: int) -> None:
    cursor = _blocked(tx, caller, id)
    mail_cursors.update(tx, id, status="ok", tries=0, error=None)
    guard.record(tx, caller, "offsite.mail_cursor_retried", cursor=id, uid=cursor.trying_uid)


@transactional
def skip(tx: Transaction, caller: Caller, id: int) -> None:
    """Go on past the mail that blocks the cursor. It stays in the mailbox."""
    cursor = _blocked(tx, caller, id)
    mail_cursors.move_past(tx, id, cursor.trying_uid or cursor.last_uid)
    guard.record(tx, caller, "offsite.mail_cursor_skipped", cursor=id, uid=cursor.trying_uid)
