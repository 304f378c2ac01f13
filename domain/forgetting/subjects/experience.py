from typing import Any

from domain.experience import cases
from domain.forgetting.subjects import Erasure, Forgotten, Subject
from storage.ledger import experience
from storage.ledger.engine import Transaction


def erase(tx: Transaction, erasure: Erasure) -> None:
    cases.resync(tx, experience.learnt_from(tx, erasure.customer.id), erasure.receipt)


def forget(tx: Transaction, forgotten: Forgotten) -> None:
    """A case is a retelling, so one that so much as touches on the words goes whole."""
    learnt = experience.learnt_from(tx, forgotten.customer.id)
    telling = [c for c in learnt if forgotten.words.touched_on(f"{c.situation}\n{c.action}\n{c.outcome}")]
    cases.discard(tx, telling, forgotten.receipt)


def _review_again(row: dict[str, Any], _: object) -> None:
    row.update(status="pending", approver=None, approved_at=None)


SUBJECT = Subject(
    "experience",
    erase=erase,
    forget=forget,
    not_for_customers=("experience_cases",),
    adapt={"experience_cases": _review_again},
)
