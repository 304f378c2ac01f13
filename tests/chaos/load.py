"""Steady work against a stack that keeps breaking, and a record of what it acknowledged."""

import itertools
import random
import time
from dataclasses import dataclass, field
from email.message import EmailMessage

import httpx

from tests.support.api import C

STATEMENTS = {"low": "我是保守型", "high": "我是激进型"}
PATIENCE_SECONDS = 240


@dataclass
class Life:
    """One customer. `word` is in all of their messages, and in nobody else's."""

    customer: str
    word: str
    messages: list[dict] = field(default_factory=list)
    values: list[str] = field(default_factory=list)
    runs: list[str] = field(default_factory=list)
    erased: bool = False


@dataclass
class Acknowledged:
    lives: list[Life] = field(default_factory=list)
    receipts: list[str] = field(default_factory=list)
    mails: dict[object, str] = field(default_factory=dict)
    leaks: list[str] = field(default_factory=list)


def insist(session, method, path, key=None, **options):
    """Send a request until it is answered, as a careful client does."""
    headers = {**options.pop("headers", {}), **({"Idempotency-Key": key} if key else {})}
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        try:
            reply = session.request(method, path, headers=headers, **options)
        except httpx.TransportError:
            reply = None
        if reply is not None and reply.status_code != 503:
            assert reply.is_success, (method, path, reply.status_code, reply.text)
            return reply.json()
        time.sleep(0.2)
    raise AssertionError(f"{method} {path} was not answered.")


class Client:
    def __init__(self, name, seed, api, operator, record):
        self.name, self.api, self.operator, self.record = name, api, operator, record
        self.random = random.Random(f"{seed} {name}")
        self.numbers = itertools.count()

    def run(self, stop):
        while not stop.is_set():
            self.live_one_life()
            self.hand_in_mail()

    def start(self, session, path, **options):
        accepted = insist(session, "POST", path, key=f"{self.name}-{next(self.numbers)}", **options)
        if "receipt" in accepted and session is self.api:
            self.record.receipts.append(accepted["receipt"])
        time.sleep(self.random.uniform(0, 0.4))
        return accepted

    def post(self, life, messages):
        self.start(self.api, f"{C(life.customer)}/messages", body={"conversation_id": "chat", "messages": messages})

    def live_one_life(self):
        word = "zq" + "".join(self.random.choices("bcdfghjklmnpqrstvwxz", k=10))
        life = Life(f"{self.name}-{next(self.numbers)}", word)
        for number in range(self.random.randint(2, 5)):
            life.values.append(self.random.choice(list(STATEMENTS)))
            life.messages.append(
                {"role": "user", "id": f"m{number}", "content": f"{STATEMENTS[life.values[-1]]}。{word}"}
            )
            self.post(life, life.messages[-1:])
        run = {"agent": "support", "conversation_id": "help", "input": f"Hello {word}", "customer_id": life.customer}
        life.runs.append(self.start(self.api, "/runs", body=run)["id"])
        if self.random.random() < 0.35:
            self.start(self.api, f"{C(life.customer)}/erasure", body={"mode": "delete"})
            life.erased = True
            self.post(life, life.messages)  # A repeated import must bring nothing back.
        self.look(life)
        self.record.lives.append(life)

    def look(self, life):
        found = insist(self.api, "POST", f"{C(life.customer)}/recall", body={"query": life.word})
        for hit in found["messages"]:
            if life.erased or life.word not in hit["content"]:
                self.record.leaks.append(f"{life.customer} recalled {hit['content']}")
        if life.erased and found["memories"]:
            self.record.leaks.append(f"{life.customer} recalled a memory after the erasure")

    def hand_in_mail(self):
        mail = EmailMessage()
        mail["From"], mail["Subject"] = "orders@example.com", f"Order {self.name}-{next(self.numbers)}"
        mail.set_content("业务类型：申购\n产品代码：000001\n金额：100万")
        accepted = self.start(self.operator, "/mail", content=bytes(mail), headers={"Content-Type": "message/rfc822"})
        self.record.mails[accepted["id"]] = mail["Subject"]
