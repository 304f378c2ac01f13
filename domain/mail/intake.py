"""Taking a mail in, from a mailbox or by hand. The message as it came is never stored: it may hold secrets."""

import hashlib
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import orjson

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.conversations.secrets import mask
from domain.delivery import receipts
from domain.errors import Invalid, TooLarge, WrongState
from domain.mail import files
from domain.mail.events import MAIL_RECEIVED
from domain.mail.reading import tables
from domain.mail.reading.masking import masked
from storage.ledger import mails
from storage.ledger.engine import Transaction, reading, transactional
from storage.ledger.outbox import emit
from storage.mailbox import limits, mime
from storage.mailbox.limits import Unreadable


@dataclass(frozen=True)
class Arrival:
    """A mail that is parsed and masked, and ready to be stored."""

    envelope: mime.Envelope
    text: str = ""
    attachments: list[dict[str, Any]] = field(default_factory=list)
    problem: str | None = None

    @property
    def digest(self) -> bytes:
        """The same for each delivery of a mail, whatever headers servers add. A Message-ID alone may be reused."""
        contents = [hashlib.sha256(file["content"] or b"").hexdigest() for file in self.attachments]
        return hashlib.sha256(orjson.dumps([self.envelope, self.text.split(), contents, self.problem])).digest()


def _masked_envelope(envelope: mime.Envelope) -> mime.Envelope:
    return replace(envelope, subject=masked(envelope.subject), sender_name=mask(envelope.sender_name))


def _attachment(file: mime.File, room: int) -> dict[str, Any]:
    """A text file is masked at once, and kept only so. Others wait for the worker as they are."""
    row = {"filename": mask(file.name), "media_type": file.media_type, "size": len(file.content), "text": None}
    try:
        if (text := files.written_text(file)) is None:
            return {**row, "content": file.content}
        limits.check(len(text), room, "too_much_text")
    except Unreadable as refusal:
        return {**row, "content": file.content, "text": "", "problem": refusal.code, "holds_secrets": True}
    text = masked(text)
    return {**row, "content": text.encode(), "text": text}


def prepare(raw: bytes) -> Arrival:
    """Raises `Unreadable` for a mail that is past a limit."""
    letter = mime.parse(raw)
    attachments: list[dict[str, Any]] = []
    room = limits.CHARACTERS - len(letter.text)
    for file in letter.files:
        attachments.append(_attachment(file, room))
        room -= len(attachments[-1]["text"] or "")
    return Arrival(_masked_envelope(letter.envelope), masked(tables.from_text(letter.text)), attachments)


def refused(raw: bytes, problem: str) -> Arrival:
    """What is kept of a fetched mail that cannot be read, so that an operator can find it in the mailbox."""
    return Arrival(_masked_envelope(mime.envelope_of(raw)), problem=problem)


def store(tx: Transaction, arrival: Arrival, receipt: str | None, **origin: int) -> tuple[int | None, bool]:
    """The mail's id, and whether it is new. The id is None for one that was stored before, and removed since."""
    digest = arrival.digest
    is_new, id = mails.reserve(tx, digest)
    if not is_new:
        return id, False
    head = {name: value for name, value in asdict(arrival.envelope).items() if name != "message_id"}
    status = "refused" if arrival.problem else "received"
    id = mails.add(tx, digest, status=status, problem=arrival.problem, text=arrival.text, **head, **origin)
    for number, attachment in enumerate(arrival.attachments, 1):
        mails.add_attachment(tx, id, number, **attachment)
    if not arrival.problem:
        emit(tx, MAIL_RECEIVED, receipt, mail=id)
    return id, True


@transactional
def _accept(tx: Transaction, caller: Caller, arrival: Arrival) -> receipts.Ids:
    def work(receipt: str) -> receipts.Ids:
        id, is_new = store(tx, arrival, receipt)
        if id is None:
            raise WrongState("mail_removed", "This mail was taken in before, and has been erased or deleted since.")
        if not is_new and (earlier := mails.get(tx, id)) and earlier.status == "received":
            emit(tx, MAIL_RECEIVED, receipt, mail=id)  # So that this receipt, too, is done only once the mail is read.
        return {"id": id, "stored": is_new}

    return receipts.accept(tx, caller, "mail.posted", None, work)


def post(caller: Caller, raw: bytes) -> receipts.Ids:
    reading(guard.require)(caller, policy.HANDLE_MAIL)
    try:
        arrival = prepare(raw)
    except Unreadable as refusal:
        reason = limits.PROBLEMS[refusal.code]
        raise Invalid("body", reason) if refusal.code == "not_a_mail" else TooLarge(refusal.code, reason) from refusal
    return _accept(caller, arrival)
