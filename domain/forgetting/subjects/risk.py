from domain.forgetting.subjects import Forgotten, Subject
from storage.ledger import risk
from storage.ledger.engine import Transaction


def forget(tx: Transaction, forgotten: Forgotten) -> None:
    """That an alert was raised tells what the memory said."""
    risk.remove_citing(tx, forgotten.customer.id, forgotten.memory_ids)


SUBJECT = Subject("risk", forget=forget, not_for_customers=("risk_alerts",))
