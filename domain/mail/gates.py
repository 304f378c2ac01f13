"""The four gates before a mailbox is fetched, and the mail section of the status report."""

import logging
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from domain.access import guard, policy
from domain.access.callers import Caller
from storage import clock
from storage.errors import code_of
from storage.ledger import mail_checks, mail_cursors, notifications
from storage.ledger.engine import Reader, reading, transactional
from storage.ledger.mail_checks import Check
from storage.ledger.mail_cursors import Cursor
from storage.mailbox import imap
from storage.settings.mail import mail_settings, sender_accounts

log = logging.getLogger(__name__)

RECOGNISERS = "recognisers"
HEALTHY_FOR = timedelta(minutes=10)


def is_fresh(check: Check | None) -> bool:
    return check is not None and clock.now() - check.checked_at < HEALTHY_FOR


def identity(db: Reader) -> Caller | None:
    """The staff member in whose name mail is fetched, if a valid key of theirs may handle mail."""
    if not (staff := mail_settings().mail_operator):
        return None
    caller = Caller("staff", staff, mail_checks.roles_of(db, staff))
    return caller if guard.allows(db, caller, policy.HANDLE_MAIL) else None


def _imap_gate() -> str | None:
    config = mail_settings()
    if not config.imap_enabled:
        return "KEEPBOOK_IMAP_ENABLED is not true."
    unset = (name for name in ("imap_host", "imap_user", "imap_password") if not getattr(config, name))
    return next((f"KEEPBOOK_{name.upper()} is not set." for name in unset), None)


def _recogniser_gate(check: Check | None) -> str | None:
    if check is None:
        return "No mail worker has checked the recognisers yet."
    return check.error and f"The recognisers failed their check ({check.error}). Is the extra `ocr` installed?"


def _gates(db: Reader) -> dict[str, str | None]:
    """Why each gate is shut, or None where it is open."""
    return {
        "feature": None if mail_settings().mail_enabled else "KEEPBOOK_MAIL_ENABLED is not true.",
        "imap": _imap_gate(),
        RECOGNISERS: _recogniser_gate(mail_checks.last_checks(db).get(RECOGNISERS)),
        "identity": None if identity(db) else "KEEPBOOK_MAIL_OPERATOR must name staff with a valid operator's key.",
    }


def _check_recognisers() -> None:
    last = reading(mail_checks.last_checks)().get(RECOGNISERS)
    if last and is_fresh(last) and not last.error:
        return
    try:
        from storage.mailbox import scans

        error = None if scans.recognisers_work() else "misread"
    except Exception as failure:  # A health check's answer is whatever went wrong.
        log.exception("the recognisers failed their check")
        error = code_of(failure)
    transactional(mail_checks.record_check)(RECOGNISERS, error)


def passed() -> Caller | None:
    """The operating identity, if all four gates are open. Only the mail worker asks: the check loads OCR."""
    if not mail_settings().mail_enabled or _imap_gate():
        return None
    _check_recognisers()
    if shut := [name for name, reason in reading(_gates)().items() if reason]:
        log.warning("no mail is fetched while these gates are shut: %s", ", ".join(shut))
        return None
    return reading(identity)()


def _accounts(db: Reader) -> dict[str, dict[str, Any]]:
    checks = mail_checks.last_checks(db)
    return {
        name: {
            "status": "unchecked" if (check := checks.get(name)) is None else "down" if check.error else "up",
            "error": check and check.error,
            "sent_in_last_hour": notifications.sent_in_last_hour(db, name),
            "hourly_cap": account.hourly_cap,
        }
        for name, account in sender_accounts().items()
    }


def _cursor_problem(cursor: Cursor) -> str:
    if cursor.status == "blocked":
        return f"Mailbox {cursor.id} is blocked at UID {cursor.trying_uid} ({cursor.error}). See `keepbook mail`."
    return f"Mailbox {cursor.id} could not be fetched ({cursor.error})."


@reading
def report(db: Reader) -> dict[str, Any]:
    """For a caller whose right to see the system's health has been checked."""
    config, gates, accounts = mail_settings(), _gates(db), _accounts(db)
    shut = next((name for name, reason in gates.items() if reason), None)
    summary = f"No mail is fetched: the gate `{shut}` is shut. {gates[shut]}" if shut else "Mail is fetched."
    cursors = mail_cursors.named(db, [imap.mailbox_name(folder) for folder in config.imap_folders])
    problems = [
        *([summary] if shut and config.mail_enabled and config.imap_enabled else []),
        *(_cursor_problem(cursor) for cursor in cursors if cursor.error and not shut),
        *(f"The {name} sender account is down ({a['error']})." for name, a in accounts.items() if a["error"]),
    ]
    if not accounts and notifications.any_due(db, "scheduled"):
        problems.append("Notifications wait, and KEEPBOOK_SMTP_HOST is not set.")
    return {
        "fetching": shut is None,
        "shut_gate": shut,
        "summary": summary,
        "gates": {name: {"open": reason is None, "reason": reason} for name, reason in gates.items()},
        "cursors": list(map(asdict, cursors)),
        "accounts": accounts,
        "problems": problems,
    }


def status(caller: Caller) -> dict[str, Any]:
    reading(guard.require)(caller, policy.MONITOR)
    return report()
