"""An operator's work on orders. Only their confirmation links one to a customer, and makes the trade."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.business.events import record_trade
from domain.delivery import receipts
from domain.errors import Invalid, NotFound, WrongState
from domain.mail import notifications
from domain.mail.reading.flags import Flag
from domain.mail.reading.labels import FIELDS
from domain.mail.versions import require_version
from storage import clock
from storage.ledger import business, customers, locks, mail_orders, mails
from storage.ledger.engine import Reader, Transaction, reading, transactional
from storage.ledger.mail_orders import Order
from storage.ledger.paging import Page, Window
from storage.settings import settings

STATUSES = ("pending", "confirmed", "dismissed")
SIDES = {"subscription": "buy", "redemption": "sell"}
# A trade is recorded in money, so a redemption given in shares needs its amount too.
NEEDED = ("kind", "product", "account", "amount", "date")
_FROM_LEDGER = ("unknown_product", "possible_duplicate")


def _fingerprint(fields: Mapping[str, Mapping[str, Any]]) -> str | None:
    given = {name: field["value"].upper() for name, field in fields.items()}
    if "shares" in given:
        given.pop("amount", None)  # An operator adds it later.
    if "product" not in given or not given.keys() & {"amount", "shares"}:
        return None
    return hashlib.sha256(repr(sorted(given.items())).encode()).hexdigest()


def checked(db: Reader, rows: list[dict[str, Any]], but: int = 0) -> list[dict[str, Any]]:
    """Orders with the flags that only the ledger can raise."""
    rows = [row | {"fingerprint": _fingerprint(row["fields"])} for row in rows]
    codes = {row["fields"]["product"]["value"] for row in rows if "product" in row["fields"]}
    catalogue = business.products_by_code(db, codes)
    seen = mail_orders.known(db, [row["fingerprint"] for row in rows], ("pending", "confirmed"), but)
    for row in rows:
        row["flags"] = [flag for flag in row["flags"] if flag["code"] not in _FROM_LEDGER]
        if (product := row["fields"].get("product")) and product["value"] not in catalogue:
            row["flags"].append(asdict(Flag("product", "unknown_product")))
        if row["fingerprint"] and row["fingerprint"] in seen:
            row["flags"].append(asdict(Flag(None, "possible_duplicate")))
        seen.add(row["fingerprint"])
    return rows


def settle_mail(tx: Transaction, mail_id: int | None) -> None:
    """Keep a locked mail in step with its orders: whose it is, and whether files with secrets are still needed."""
    if (mail := mails.get(tx, mail_id)) is None:
        return
    states = mail_orders.states_in(tx, mail.id)
    # A mail that speaks of others too is nobody's, or one customer's export would show it.
    mails.link(tx, mail.id, next(iter(states))[1] if len(states) == 1 else None)
    if mail.status == "read" and all(status != "pending" for status, _ in states):
        mails.drop_secret_files(tx, mail.id)


def _found(order: Order | None) -> Order:
    if order is None:
        raise NotFound("order")
    return order


def _pending(tx: Transaction, id: int, version: int | None) -> Order:
    """Lock an order, after its mail. Version 1 is what was read from the mail, and needs no naming."""
    mails.get(tx, _found(mail_orders.get(tx, id)).mail_id, lock=True)
    order = _found(mail_orders.get(tx, id, lock=True))
    if order.status != "pending":
        raise WrongState("order_decided", f"This order is already {order.status}.")
    require_version(order.version, version)
    return order


@reading
def listed(db: Reader, caller: Caller, window: Window, status: str | None = None) -> Page[Order]:
    guard.require(db, caller, policy.HANDLE_MAIL)
    guard.record(db, caller, "orders.read")
    return mail_orders.listed(db, status, window)


@reading
def get(db: Reader, caller: Caller, id: int) -> Order:
    guard.require(db, caller, policy.HANDLE_MAIL)
    order = _found(mail_orders.get(db, id))
    guard.record(db, caller, "order.read", order.customer_ref, order=id)
    return order


def _corrected(order: Order, caller: Caller, changes: Mapping[str, str | None]) -> dict[str, Any]:
    """An operator's word for a field ends its flags. The words that were read stay beside it."""
    fields = dict(order.fields)
    for name, value in changes.items():
        read = fields.pop(name, {"quote": None, "attachment": None})
        if value is not None:
            fields[name] = {**read, "value": value, "corrected_by": caller.identity}
    flags = [flag for flag in order.flags if flag["field"] not in changes and flag["code"] != "missing"]
    known = fields.keys() | {flag["field"] for flag in flags}
    missing = (name for name in NEEDED if name not in known and not (name == "amount" and "shares" in known))
    return {"fields": fields, "flags": flags + [asdict(Flag(name, "missing")) for name in missing]}


def _save(tx: Transaction, caller: Caller, order: Order, changes: Mapping[str, str | None]) -> Order:
    mail_orders.update(tx, order.id, **checked(tx, [_corrected(order, caller, changes)], order.id)[0])
    return _found(mail_orders.get(tx, order.id))


@transactional
def correct(tx: Transaction, /, caller: Caller, id: int, version: int | None, **changes: str | None) -> Order:
    guard.require(tx, caller, policy.HANDLE_MAIL)
    order = _save(tx, caller, _pending(tx, id, version), changes)
    guard.record(tx, caller, "order.corrected", order=id, fields=[name for name in FIELDS if name in changes])
    return order


@transactional
def enter(tx: Transaction, /, caller: Caller, mail_id: int, **fields: str | None) -> Order:
    """Add an order that was not recognised, such as one in handwriting."""
    guard.require(tx, caller, policy.HANDLE_MAIL)
    if mails.get(tx, mail_id, lock=True) is None:
        raise NotFound("mail")
    id = mail_orders.add(tx, mail_id=mail_id, fields={}, flags=[], version=0)
    settle_mail(tx, mail_id)
    guard.record(tx, caller, "order.entered", order=id, mail=mail_id)
    return _save(tx, caller, _found(mail_orders.get(tx, id)), fields)


@transactional
def dismiss(tx: Transaction, caller: Caller, id: int, version: int | None = None) -> Order:
    guard.require(tx, caller, policy.HANDLE_MAIL)
    order = _pending(tx, id, version)
    mail_orders.update(tx, id, status="dismissed", decided_by=caller.identity)
    settle_mail(tx, order.mail_id)
    guard.record(tx, caller, "order.dismissed", order=id)
    return _found(mail_orders.get(tx, id))


def _open_flags(tx: Transaction, order: Order) -> list[str]:
    """The flags as of now: the catalogue may have gained the product, and a twin may have been decided."""
    codes = {flag["code"] for flag in order.flags}.difference(_FROM_LEDGER)
    if business.product(tx, order.value("product") or "") is None:
        codes.add("unknown_product")
    locks.hold(tx, "mail:confirming")  # Or two operators could each confirm one of a pair of twins.
    if mail_orders.known(tx, [_fingerprint(order.fields) or ""], ["confirmed"]):
        codes.add("possible_duplicate")
    return sorted(codes)


def _traded_at(day: str) -> datetime:
    start = datetime.combine(date.fromisoformat(day), time(), settings().timezone)
    if start > clock.now():
        raise WrongState("order_not_due", "The order's date is still to come. Confirm it on that day, or correct it.")
    return start


@transactional
def confirm(
    tx: Transaction,
    caller: Caller,
    id: int,
    customer: str,
    version: int | None = None,
    accept_flags: bool = False,
    notify: str | None = None,
) -> receipts.Ids:
    """`notify` is an address for a confirmation's draft. It is never taken from the mail, whose sender is unproven."""
    guard.require(tx, caller, policy.HANDLE_MAIL)
    owner = customers.open_for_write(tx, customer)

    def work(receipt: str) -> receipts.Ids:
        order = _pending(tx, id, version)
        given = {name: field["value"] for name, field in order.fields.items()}
        if missing := next((name for name in NEEDED if name not in given), None):
            raise Invalid(missing, "The order lacks it. Correct the order first.", "order_incomplete")
        if (flags := _open_flags(tx, order)) and not accept_flags:
            raise WrongState("order_flagged", f"Flagged: {', '.join(flags)}. Correct it, or send `accept_flags`.")
        side, amount, at = SIDES[given["kind"]], Decimal(given["amount"]), _traded_at(given["date"])
        trade = record_trade(tx, owner.id, receipt, given["product"], side, amount, occurred_at=at)["id"]
        decision = {"customer_id": owner.id, "trade_ref": trade, "decided_by": caller.identity}
        mail_orders.update(tx, id, status="confirmed", **decision)
        settle_mail(tx, order.mail_id)
        draft = notifications.order_confirmation(tx, caller, owner.id, notify, id, given) if notify else None
        return {"id": id, "trade_id": trade, "notification_id": draft, "accepted_flags": flags}

    return receipts.accept(tx, caller, "order.confirmed", customer, work)
