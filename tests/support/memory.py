"""Steps in a memory's life, as tests take them."""

import json

from storage.ledger.outbox import OUTBOXES
from tests.support import ledger
from tests.support.api import C


def path_of(api, customer, key, status="active"):
    (memory,) = [m for m in api.memories(customer, status=status) if m["key"] == key]
    return f"{C(customer)}/memories/{memory['id']}"


def note(api, customer, name, text, **fields):
    return api.post(f"{C(customer)}/memories", {"key": f"note:{name}", "value": text, **fields})


def forget(api, customer, key, mode="delete"):
    return api.delete(f"{path_of(api, customer, key)}?mode={mode}")


def erase(api, customer, mode="delete"):
    return api.post(f"{C(customer)}/erasure", {"mode": mode})


def own_session(api, customer):
    """The customer's key, issued by the firm's back end as it would be."""
    return api.session("customer", customer, issuer=api)


def transcript(api, customer, conversation="chat"):
    return [m["content"] for m in api.get(f"{C(customer)}/conversations/{conversation}/messages")["items"]]


def every_read(api, customer, query):
    """All that the API shows of a customer, as one text."""
    conversations = api.get(f"{C(customer)}/conversations")["items"]
    memories = api.memories(customer, status="all")
    reads = [
        conversations,
        [transcript(api, customer, conversation["id"]) for conversation in conversations],
        [api.get(f"{C(customer)}/memories/{memory['id']}") for memory in memories],
        api.memories(customer, status="invalidated"),
        api.memories(customer, as_of="2999-01-01T00:00:00Z"),
        api.memories(customer, as_of="2024-06-01T00:00:00Z"),
        api.profile(customer),
        api.get(f"{C(customer)}/profile/versions"),
        api.recall(customer, query),
        api.context(customer, query),
        api.get(f"{C(customer)}/graph"),
        api.get(f"{C(customer)}/export"),
    ]
    return json.dumps(reads, ensure_ascii=False)


def audit(api, customer, action):
    entries = api.admin.get("/audit", customer=customer)["items"]
    return [entry["detail"] for entry in reversed(entries) if entry["action"] == action]


def replay(customer):
    """Make all of a customer's finished events due again, as restoring the outboxes from a backup would."""
    id = ledger.internal_id(customer)
    for table in (outbox.name for outbox in OUTBOXES):
        done = f"SELECT id FROM {table} WHERE customer_id = :id AND status = 'done'"
        ledger.sql(f"DELETE FROM event_consumption WHERE outbox = '{table}' AND event_id IN ({done})", id=id)
        ledger.sql(
            f"UPDATE {table} SET status = 'pending', tries = 0 WHERE customer_id = :id AND status = 'done'", id=id
        )
