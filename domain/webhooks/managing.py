"""Setting webhooks, which is for admins alone."""

import base64
import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.errors import Invalid, NotFound, WrongState
from domain.webhooks.events import TOPICS
from storage import outbound
from storage.ledger import webhooks
from storage.ledger.engine import Reader, Transaction, reading, transactional
from storage.ledger.paging import Page, Window

MAX_WEBHOOKS = 20


@dataclass(frozen=True)
class Added:
    id: int
    url: str
    topics: list[str]
    secret: str


@transactional
def add(tx: Transaction, caller: Caller, url: str, topics: Sequence[str] = TOPICS) -> Added:
    guard.require(tx, caller, policy.ADMINISTER)
    if objection := outbound.objection(url):
        raise Invalid("url", objection)
    if len(webhooks.subscriptions(tx)) >= MAX_WEBHOOKS:
        raise WrongState("too_many_webhooks", f"There may be {MAX_WEBHOOKS} webhooks at most. Remove one first.")
    chosen, secret = sorted(set(topics)), "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    id = webhooks.add(tx, url, chosen, secret)
    guard.record(tx, caller, "webhook.added", webhook=id, topics=chosen)
    return Added(id, url, chosen, secret)


@transactional
def remove(tx: Transaction, caller: Caller, id: int) -> None:
    guard.require(tx, caller, policy.ADMINISTER)
    if not webhooks.remove(tx, id):
        raise NotFound("webhook")
    guard.record(tx, caller, "webhook.removed", webhook=id)


@reading
def listed(db: Reader, caller: Caller, window: Window) -> Page[webhooks.Webhook]:
    guard.require(db, caller, policy.ADMINISTER)
    return webhooks.listed(db, window)
