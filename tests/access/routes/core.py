from domain.vocabulary.current import DEFAULT
from tests.access.matrix import EVERYONE, READERS, WRITERS, Case, any_
from tests.support.api import unique

V1 = "/api/v1"
C = f"{V1}/customers/<customer>"
ADMINS = any_("admin")

PUBLIC = ["GET /healthz", "GET /readyz", "GET /metrics", "GET /openapi.json", "GET /docs", "GET /docs/<filename>"]


def key(kind, *roles):
    return lambda w: ("/keys", {"kind": kind, "subject": unique(), "roles": roles})


def issued(kind):
    return lambda w: (f"/keys/{w.api.admin.post(*key(kind)(w))['id']}", None)


def messages(channel):
    drafts = [{"role": "user", "content": "Hello"}]
    return lambda w: (f"{w.C}/messages", {"conversation_id": unique(), "channel": channel, "messages": drafts})


def into_advisory(w):
    w.api.send(w.customer, "Hello", conversation="advisory")
    return f"{w.C}/messages", {"conversation_id": "advisory", "messages": [{"role": "user", "content": "Hello"}]}


def read(path):
    return Case(f"GET {C}{path}", READERS, lambda w: (w.C + path.replace("<conversation>", "chat"), None))


CASES = [
    Case(f"POST {V1}/keys", ADMINS, key("staff", "admin"), "staff"),
    Case(f"POST {V1}/keys", ADMINS, key("application"), "application"),
    Case(f"POST {V1}/keys", ADMINS | {"application"}, key("customer"), "customer"),
    Case(f"POST {V1}/keys", ADMINS | {"application"}, key("visitor"), "visitor"),
    Case(f"GET {V1}/keys", ADMINS, lambda w: ("/keys", None)),
    Case(f"DELETE {V1}/keys/<key>", ADMINS, issued("application"), "application"),
    Case(f"DELETE {V1}/keys/<key>", ADMINS | {"application"}, issued("customer"), "customer"),
    Case(f"PUT {V1}/staff/<staff_id>/customers/<customer>", ADMINS, lambda w: (f"/staff/{unique()}{w.C}", None)),
    Case(f"DELETE {V1}/staff/<staff_id>/customers/<customer>", ADMINS, lambda w: (f"/staff/{unique()}{w.C}", None)),
    Case(f"POST {V1}/console/links", EVERYONE, lambda w: ("/console/links", None)),
    Case(f"GET {V1}/audit", ADMINS, lambda w: ("/audit", None)),
    Case(f"POST {C}/messages", WRITERS, messages("advisory"), "advisory"),
    Case(f"POST {C}/messages", WRITERS, into_advisory, "no channel named"),
    Case(f"POST {C}/messages", WRITERS | {"customer"}, messages("support"), "support"),
    Case(f"POST {C}/memories", WRITERS | {"customer"}, lambda w: (f"{w.C}/memories", {"key": "note:a", "value": "b"})),
    *map(
        read, ["/conversations", "/conversations/<conversation>/messages", "/memories", "/profile", "/profile/versions"]
    ),
    Case(f"GET {C}/memories/<memory>", READERS, lambda w: (f"{w.C}/memories/{w.memory()}", None)),
    Case(f"POST {C}/recall", READERS, lambda w: (f"{w.C}/recall", {"query": "tea"})),
    Case(f"POST {C}/context", READERS, lambda w: (f"{w.C}/context", {"query": "tea", "max_tokens": 200})),
    Case(
        f"GET {V1}/receipts/<receipt>",
        READERS,
        lambda w: (f"/receipts/{w.api.send(w.customer, 'Hi')['receipt']}", None),
    ),
    Case(f"GET {V1}/status", any_("admin", "operator") | {"application"}, lambda w: ("/status", None)),
    Case(f"GET {V1}/outbox/dead", ADMINS, lambda w: ("/outbox/dead", None)),
    Case(f"POST {V1}/outbox/retry", ADMINS, lambda w: ("/outbox/retry", {})),
    Case(f"GET {V1}/vocabulary", ADMINS, lambda w: ("/vocabulary", None)),
    Case(f"PUT {V1}/vocabulary", ADMINS, lambda w: ("/vocabulary", {"source": DEFAULT.read_text("utf-8")})),
]
