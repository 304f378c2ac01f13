"""Sending notifications, each at most once unasked.

This is a job, not an event's handler: an event is tried again after a crash, and a mail cannot be taken back.
"""

import hashlib
import time

from domain.access import guard
from domain.access.callers import job
from domain.mail import gates
from storage import clock
from storage.ledger import locks, mail_checks, notifications
from storage.ledger.engine import Transaction, reading, transactional
from storage.ledger.notifications import Notification
from storage.mailbox import smtp
from storage.settings.mail import Account, sender_accounts

RETRY_SECONDS = (300, 1800, 7200)
STUCK_SECONDS = 900
ROUND_SECONDS = 20
BATCH = 200
SENDER = job("notifications")


def _close(tx: Transaction, notification: Notification, status: str, error: str | None = None) -> None:
    sent_at = clock.now() if status == "sent" else None
    notifications.update(tx, notification.id, status=status, error=error, due_at=None, sent_at=sent_at)
    guard.record(
        tx, SENDER, f"notification.{status}", notification.customer_ref, notification=notification.id, error=error
    )


def _spend_try(tx: Transaction, notification: Notification, error: str) -> None:
    if notification.tries >= len(RETRY_SECONDS):
        _close(tx, notification, "failed", error)
    else:
        again = {"status": "scheduled", "tries": notification.tries + 1, "error": error}
        notifications.update(tx, notification.id, RETRY_SECONDS[notification.tries], **again)


@transactional
def _close_overdue(tx: Transaction) -> None:
    for draft in notifications.take_due(tx, "draft", BATCH):
        _close(tx, draft, "expired")
    for stuck in notifications.take_due(tx, "sending", BATCH):
        _close(tx, stuck, "failed", "STUCK_SENDING")


@transactional
def _claim(tx: Transaction, name: str, account: Account) -> tuple[Notification, int] | None:
    """Mark one as `sending`, and count it under the account's cap, before any of it leaves."""
    locks.hold(tx, f"smtp:{name}")
    if notifications.sent_in_last_hour(tx, name) >= account.hourly_cap:
        return None
    for notification in notifications.take_due(tx, "scheduled", 1):
        notifications.update(tx, notification.id, STUCK_SECONDS, status="sending", account=name)
        return notification, notifications.count_send(tx, name)
    return None


@transactional
def _record(
    tx: Transaction, id: int, counted: int, failure: smtp.AccountDown | smtp.Deferred | smtp.Final | None
) -> None:
    if isinstance(failure, smtp.AccountDown):
        notifications.uncount_send(tx, counted)
    notification = notifications.get(tx, id, lock=True)
    if notification is None or (failure and notification.status != "sending"):
        return
    if failure is None:
        _close(tx, notification, "sent")
    elif isinstance(failure, smtp.Final):
        _close(tx, notification, "failed", failure.code)
    elif isinstance(failure, smtp.Deferred):
        _spend_try(tx, notification, failure.code)
    else:
        notifications.update(tx, id, 0, status="scheduled")  # For the next account.


def _send(connection: smtp.Connection, notification: Notification, counted: int) -> None:
    # The same Message-ID each time, so that a receiver can tell when an operator has sent one twice.
    token = hashlib.sha256(f"{notification.id} {notification.version} {notification.created_at}".encode()).hexdigest()
    try:
        connection.send(notification.recipient, notification.subject, notification.body, token[:32])
    except (smtp.AccountDown, smtp.Deferred, smtp.Final) as failure:
        _record(notification.id, counted, failure)
        if isinstance(failure, smtp.AccountDown):
            raise
    else:
        _record(notification.id, counted, None)


def _serve(name: str, account: Account) -> str | None:
    """Send what is due and fits under the account's cap. Returns why the account is down, if it is."""
    error = None
    try:
        with smtp.connected(account) as connection:
            deadline = time.monotonic() + ROUND_SECONDS
            while time.monotonic() < deadline and (claimed := _claim(name, account)):
                _send(connection, *claimed)
    except smtp.AccountDown as failure:
        error = failure.code
    transactional(mail_checks.record_check)(name, error)
    return error


@transactional
def _postpone_all(tx: Transaction, error: str) -> None:
    for notification in notifications.take_due(tx, "scheduled", BATCH):
        _spend_try(tx, notification, error)


def _is_needed(name: str, account: Account) -> bool:
    has_room = reading(notifications.sent_in_last_hour)(name) < account.hourly_cap
    has_work = has_room and reading(notifications.any_due)("scheduled")
    return has_work or not gates.is_fresh(reading(mail_checks.last_checks)().get(name))


def send_due() -> None:
    """Waiting for room under a cap spends no try. Finding every account down does."""
    _close_overdue()
    errors = [
        _serve(name, account) if _is_needed(name, account) else None for name, account in sender_accounts().items()
    ]
    if errors and all(errors):
        _postpone_all(errors[0] or "")
