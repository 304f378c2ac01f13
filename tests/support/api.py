"""The HTTP API, as tests use it."""

import secrets
from urllib.parse import quote

import httpx


def unique(prefix="c"):
    return f"{prefix}-{secrets.token_hex(5)}"


def C(customer):
    return f"/customers/{quote(customer, safe='')}"


class Session:
    """Requests under one key. Each returns the JSON, and fails the test on an error that it did not `expect`."""

    def __init__(self, http, key):
        self.http, self.key = http, key

    def request(self, method, path, body=None, headers=None, **options):
        headers = {"Authorization": f"Bearer {self.key}", **(headers or {})}
        return self.http.request(method, path, json=body, headers=headers, **options)

    def call(self, method, path, body=None, expect=None, **options):
        reply = self.request(method, path, body, **options)
        assert reply.status_code == expect if expect else reply.is_success, (reply.status_code, reply.text)
        return reply.json() if reply.content else None

    def get(self, path, expect=None, **params):
        return self.call("GET", path, expect=expect, params=params or None)

    def post(self, path, body=None, **options):
        return self.call("POST", path, body, **options)

    def put(self, path, body=None, **options):
        return self.call("PUT", path, body, **options)

    def delete(self, path, **options):
        return self.call("DELETE", path, **options)


class Api(Session):
    """An application's session, with the steps that most tests take. `work` makes the background work happen."""

    def __init__(self, url, admin_key, work=lambda: None):
        self.url, self.work = url, work
        http = httpx.Client(base_url=f"{url}/api/v1", timeout=90, trust_env=False, verify=False)
        self.admin = Session(http, admin_key)
        super().__init__(http, self.admin.post("/keys", {"kind": "application", "subject": "tests"})["key"])

    def session(self, kind, subject, *roles, issuer=None):
        issued = (issuer or self.admin).post("/keys", {"kind": kind, "subject": subject, "roles": roles})
        return Session(self.http, issued["key"])

    def staff(self, role, *customers):
        name = unique(role)
        for customer in customers:
            self.admin.put(f"/staff/{name}{C(customer)}")
        return self.session("staff", name, role)

    def send(self, customer, *messages, conversation="chat", **body):
        """Post messages, without waiting. A plain string is the customer's."""
        drafts = [{"role": "user", "content": m} if isinstance(m, str) else {"role": "user", **m} for m in messages]
        return self.post(f"{C(customer)}/messages", {"conversation_id": conversation, "messages": drafts, **body})

    def finish(self, accepted, session=None):
        self.work()
        receipt = (session or self).get(f"/receipts/{accepted['receipt']}", wait=60)
        assert receipt["status"] == "done", receipt
        return receipt

    def say(self, customer, *messages, **options):
        return self.finish(self.send(customer, *messages, **options))

    def memories(self, customer, **query):
        return self.get(f"{C(customer)}/memories", **query)["items"]

    def values(self, customer, **query):
        return {memory["key"]: memory["value"] for memory in self.memories(customer, **query)}

    def profile(self, customer):
        return self.get(f"{C(customer)}/profile")

    def recall(self, customer, query, **body):
        return self.post(f"{C(customer)}/recall", {"query": query, **body})

    def context(self, customer, query, max_tokens=2000, **body):
        return self.post(f"{C(customer)}/context", {"query": query, "max_tokens": max_tokens, **body})


def assistant(content, **fields):
    return {"role": "assistant", "content": content, **fields}


def said(content, at, **fields):
    return {"content": content, "created_at": at, **fields}
