"""The one call by which other subjects set off webhooks."""

import secrets
from weakref import WeakKeyDictionary

from domain.webhooks.events import DELIVERY_REQUESTED, Topic
from storage import clock
from storage.ledger import webhooks
from storage.ledger.engine import Transaction
from storage.ledger.outbox import emit

# Read once a transaction, since a batch may announce a hundred changes. A longer memory would miss a new webhook.
_subscriptions: WeakKeyDictionary[Transaction, dict[int, list[str]]] = WeakKeyDictionary()


def announce(tx: Transaction, topic: Topic, customer_id: int | None, **ids: object) -> None:
    """Queue a delivery to each webhook on `topic`. `ids` are ids, counts and fixed words, never what somebody wrote.

    `customer_id` is the ledger's own, and 0 or None when no customer is concerned.
    """
    if tx not in _subscriptions:
        _subscriptions[tx] = webhooks.subscriptions(tx)
    for webhook, topics in _subscriptions[tx].items():
        if topic in topics:
            message = {"id": f"msg_{secrets.token_hex(12)}", "type": topic, "timestamp": clock.now().isoformat()}
            # Under no receipt: the firm's receiver being down must not keep a customer's request pending.
            emit(tx, DELIVERY_REQUESTED, None, customer_id or 0, webhook=webhook, message=message, ids=ids)
