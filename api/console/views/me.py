"""A customer's own pages."""

from typing import Any

from flask import request
from werkzeug import Response

from api.auth import caller
from api.console.pages import PAGE_SIZE, go, load, pages, show, window
from api.routes.forgetting import export_customer
from api.routes.memories import NewMemorySchema
from domain.access import guard, policy
from domain.errors import Invalid
from domain.forgetting import requests
from domain.memory import direct, reads, review
from domain.vocabulary.current import vocabulary
from storage.ledger.engine import reading
from storage.ledger.paging import Page, Window


def _me() -> str:
    """Staff 9002 is not customer 9002: these pages are for a customer's own key."""
    reading(guard.require)(caller(), policy.BE_CUSTOMER, caller().subject)
    return caller().subject


def _accounts(status: str, part: Window) -> Page[reads.Account]:
    return reads.accounts(caller(), _me(), part, status)


@pages.get("/me")
def me() -> str:
    waiting = [a for status in ("candidate", "verified") for a in _accounts(status, Window(None, PAGE_SIZE)).items]
    return show(
        "me", waiting=waiting, active=_accounts("active", window()), entry_for=reading(vocabulary)().entries.get
    )


@pages.post("/me/memories/<id:memory>/<any(confirm, reject):verdict>")
def judge_own(memory: int, verdict: str) -> Response:
    (review.confirm if verdict == "confirm" else review.reject)(caller(), _me(), memory)
    return go("me", done=f"{verdict}ed")


def _typed(key: str, text: str) -> Any:
    """A form sends only text: take the first reading of it that the key accepts."""
    if (entry := reading(vocabulary)().entries.get(key)) is None or entry.takes(text):
        return text
    if entry.type == "goal":
        return {"true": True, "false": False}.get(text, text)
    try:
        return float(text)
    except ValueError as error:
        raise Invalid("value", f"This key takes {entry.expects}.") from error


@pages.post("/me/memories/<id:memory>/correct")
def correct(memory: int) -> Response:
    old = reads.account(caller(), _me(), memory).memory
    value = _typed(old.key, request.form.get("value", "").strip())
    details = {"date": day} if (day := request.form.get("date")) else {}
    body = load(NewMemorySchema, {"key": old.key, "value": value, "details": details})
    candidate, _ = direct.write(caller(), _me(), **body)
    if candidate.status == "candidate":
        review.confirm(caller(), _me(), candidate.id)  # They have just said so themselves.
    return go("me", done="corrected")


@pages.post("/me/memories/<id:memory>/forget")
def forget(memory: int) -> Response:
    return go("me", done="forgotten", receipt=requests.forget(caller(), _me(), [memory])["receipt"])


@pages.post("/me/erase")
def erase_me() -> Response:
    return go("me", done="erased", receipt=requests.erase(caller(), _me())["receipt"])


@pages.get("/me/export")
def download_my_data() -> Response:
    file: Response = export_customer(customer=_me())
    return file
