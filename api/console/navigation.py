"""Which pages a caller is offered. The use cases behind each page decide what it shows."""

from domain.access import policy
from domain.access.callers import Caller

PAGES = (
    ("me", "My memories", policy.BE_CUSTOMER),
    ("chat", "Support chat", None),
    ("candidates", "Candidates", policy.APPROVE),
    ("customers", "My customers", policy.READ_ACROSS),
    ("alerts", "Alerts", policy.WATCH_RISK),
    ("mail", "Mail and orders", policy.HANDLE_MAIL),
    ("notifications", "Notifications", policy.HANDLE_MAIL),
    ("analyst", "Analyst", policy.RUN_ANALYST),
    ("handovers", "Handovers", policy.SERVE),
    ("keys", "Keys", policy.ADMINISTER),
    ("assignments", "Assignments", policy.ADMINISTER),
    ("knowledge", "Knowledge", policy.ADMINISTER),
    ("audit", "Audit trail", policy.ADMINISTER),
    ("erasures", "Erasures", policy.ADMINISTER),
    ("health", "Health", policy.MONITOR),
)


def offered(caller: Caller) -> list[tuple[str, str]]:
    chats = caller.kind in ("customer", "visitor")
    return [(view, title) for view, title, action in PAGES if (policy.could(caller, action) if action else chats)]
