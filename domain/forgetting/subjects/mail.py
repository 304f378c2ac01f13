from collections.abc import Mapping
from typing import Any

from domain.forgetting.subjects import Erasure, Subject
from storage.ledger import mail_orders, mails
from storage.ledger.engine import Transaction


def erase(tx: Transaction, erasure: Erasure) -> None:
    """Hand the walk every mail that holds an order of the customer's, even one that they share with others.

    An undecided order in such a mail goes too, unless it names another account. Others' orders stay, without the mail.
    """
    customer_id = erasure.customer.id
    for mail_id in mail_orders.mails_of(tx, customer_id):
        mails.get(tx, mail_id, lock=True)
        orders = mail_orders.of_mail(tx, mail_id)
        theirs = {None, *(order.value("account") for order in orders if order.customer_id == customer_id)}
        unlinked = [order.id for order in orders if order.customer_id is None and order.value("account") in theirs]
        mail_orders.link(tx, unlinked, customer_id)
        mails.link(tx, mail_id, customer_id)


def _hold_back(row: dict[str, Any], _: Mapping[str, Mapping[Any, Any]]) -> None:
    """The place that was exported from may send it as well."""
    if row["status"] in ("scheduled", "sending"):
        row.update(status="failed", error="IMPORTED", due_at=None)


SUBJECT = Subject("mail", erase=erase, adapt={"notifications": _hold_back})
