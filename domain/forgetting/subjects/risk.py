from collections.abc import Callable

from domain.access.callers import Caller
from domain.forgetting.subjects import Forgotten, Subject
from storage.ledger import notifications, risk
from storage.ledger.customers import Customer
from storage.ledger.engine import Reader, Transaction
from storage.ledger.rows import Row


def forget(tx: Transaction, forgotten: Forgotten) -> None:
    """That an alert was raised tells what the memory said."""
    risk.remove_citing(tx, forgotten.customer.id, forgotten.memory_ids)


def unreadable(db: Reader, caller: Caller, customer: Customer) -> dict[str, Callable[[Row], bool]]:
    """No key that may export may see alerts, nor the mails that tell the risk desk of them."""
    mails = notifications.ids_of_kind(db, customer.id, "risk_alert")
    return {
        "risk_alerts": lambda row: True,
        "notifications": lambda row: row["id"] in mails,
        "notification_versions": lambda row: row["notification_id"] in mails,
    }


SUBJECT = Subject("risk", forget=forget, unreadable=unreadable)
