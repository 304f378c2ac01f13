"""Drafting, changing and releasing notifications.

draft → scheduled → sending → sent
  ↓         ↓          ↓
expired  cancelled   failed → scheduled, when an operator asks
"""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from decimal import Decimal

from domain.access import guard, policy
from domain.access.callers import Caller, job
from domain.delivery import receipts
from domain.errors import Invalid, NotFound, WrongState
from domain.mail.reading.masking import masked
from domain.mail.versions import require_version
from storage import clock
from storage.ledger import customers, notifications
from storage.ledger.engine import Reader, Transaction, reading, transactional
from storage.ledger.notifications import Notification, Version
from storage.ledger.paging import Page, Window
from storage.settings.mail import ADDRESS, mail_settings

STATUSES = ("draft", "scheduled", "sending", "sent", "failed", "expired", "cancelled")
DRAFT_LIFE = timedelta(days=7)
MAX_SUBJECT = 200
MAX_BODY = 32_000

_KINDS = {"subscription": "申购 Subscription", "redemption": "赎回 Redemption"}


def _content(recipient: str, subject: str, body: str) -> dict[str, str]:
    """Nothing that passes here can add a header or a recipient."""
    if len(recipient) > 254 or not re.fullmatch(ADDRESS, recipient):
        raise Invalid("recipient", "Must be one plain address, such as name@example.com.")
    if re.search("[\x00-\x1f\x7f\x85\u2028\u2029]", subject):
        raise Invalid("subject", "Must be one line, without control characters.")
    return {"recipient": recipient, "subject": masked(subject), "body": masked(body)}


def _add(tx: Transaction, author: Caller, kind: str, content: dict[str, str], **row: object) -> int:
    draft = {"status": "draft", "due_at": clock.now() + DRAFT_LIFE}
    id = notifications.add(tx, kind=kind, **content, **(draft | row))
    notifications.keep_version(tx, id, author.identity)
    return id


def order_confirmation(
    tx: Transaction, author: Caller, customer_id: int, recipient: str, order_id: int, order: Mapping[str, str]
) -> int:
    lines = [
        "您的申请已确认。Your order is confirmed.\n",
        f"业务类型 Kind: {_KINDS[order['kind']]}",
        f"基金代码 Product: {order['product']}",
        f"基金账号 Account: ****{order['account'][-4:]}",
        f"金额 Amount: {Decimal(order['amount']):,}",
        *([f"份额 Shares: {Decimal(order['shares']):,}"] if "shares" in order else []),
        f"日期 Date: {order['date']}",
    ]
    content = _content(recipient, f"交易确认 Order {order_id} confirmed", "\n".join(lines))
    return _add(tx, author, "order_confirmation", content, customer_id=customer_id)


def risk_alert(tx: Transaction, customer_id: int, alert_id: int) -> None:
    """Tell the risk desk of a new alert, in the transaction that raises it. The mail names no customer."""
    if recipient := mail_settings().risk_alert_recipient:
        author = job("risk-scan")
        content = _content(recipient, f"风险预警 Risk alert {alert_id}", f"Alert {alert_id} awaits review in Keepbook.")
        id = _add(tx, author, "risk_alert", content, customer_id=customer_id, status="scheduled", due_at=clock.now())
        guard.record(tx, author, "notification.scheduled", notification=id)


def _found(db: Reader, id: int, lock: bool = False) -> Notification:
    if (notification := notifications.get(db, id, lock)) is None:
        raise NotFound("notification")
    return notification


@transactional
def draft(
    tx: Transaction,
    caller: Caller,
    recipient: str,
    subject: str,
    body: str,
    customer: str | None = None,
    send_at: datetime | None = None,
) -> Notification:
    guard.require(tx, caller, policy.HANDLE_MAIL)
    content = _content(recipient, subject, body)
    owner = customers.open_for_write(tx, customer).id if customer else None

    def work(_: str) -> receipts.Ids:
        return {"id": _add(tx, caller, "message", content, customer_id=owner, send_at=send_at)}

    return _found(tx, receipts.accept(tx, caller, "notification.drafted", customer, work)["id"])


def _open(tx: Transaction, caller: Caller, id: int, action: str, *statuses: str) -> Notification:
    """Lock a notification that is in one of `statuses`, after its customer, and audit the action."""
    guard.require(tx, caller, policy.HANDLE_MAIL)
    if customer_id := _found(tx, id).customer_id:
        customers.lock(tx, [customer_id])
    found = _found(tx, id, lock=True)
    status = "expired" if found.status == "draft" and found.due_at and found.due_at <= clock.now() else found.status
    if status not in statuses:
        raise WrongState(f"notification_{status}", f"This notification is {status}, so it cannot be {action}.")
    guard.record(tx, caller, f"notification.{action}", found.customer_ref, notification=id, version=found.version)
    return found


@transactional
def edit(
    tx: Transaction, /, caller: Caller, id: int, version: int | None, **changes: str | datetime | None
) -> Notification:
    """Make a new version, which is a draft again, for another 7 days."""
    found = _open(tx, caller, id, "edited", "draft", "scheduled", "failed")
    require_version(found.version, version)
    content = _content(*(str(changes.get(name, getattr(found, name))) for name in ("recipient", "subject", "body")))
    again = {"status": "draft", "version": found.version + 1, "send_at": changes.get("send_at", found.send_at)}
    notifications.update(tx, id, DRAFT_LIFE.total_seconds(), **content, **again, error=None)
    notifications.keep_version(tx, id, caller.identity)
    return _found(tx, id)


@transactional
def send(tx: Transaction, caller: Caller, id: int, version: int | None) -> Notification:
    """Release the version that the caller has read, or ask for a failed one to be sent again."""
    found = _open(tx, caller, id, "scheduled", "draft", "failed")
    require_version(found.version, version)
    wait = (found.send_at - clock.now()).total_seconds() if found.send_at else 0
    notifications.update(tx, id, max(wait, 0), status="scheduled", tries=0, error=None)
    return _found(tx, id)


@transactional
def cancel(tx: Transaction, caller: Caller, id: int) -> Notification:
    _open(tx, caller, id, "cancelled", "draft", "scheduled", "failed")
    notifications.update(tx, id, status="cancelled", due_at=None)
    return _found(tx, id)


@reading
def listed(db: Reader, caller: Caller, window: Window, status: str | None = None) -> Page[Notification]:
    guard.require(db, caller, policy.HANDLE_MAIL)
    guard.record(db, caller, "notifications.read")
    return notifications.listed(db, status, window)


@reading
def get(db: Reader, caller: Caller, id: int) -> tuple[Notification, list[Version]]:
    guard.require(db, caller, policy.HANDLE_MAIL)
    found = _found(db, id)
    guard.record(db, caller, "notification.read", found.customer_ref, notification=id)
    return found, notifications.versions_of(db, id)
