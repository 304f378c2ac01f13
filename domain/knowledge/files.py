"""A text, Markdown or PDF file as a document."""

from pathlib import PurePosixPath

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.delivery import receipts
from domain.errors import Invalid, TooLarge
from domain.knowledge import documents
from domain.knowledge.documents import MAX_CHARACTERS, MAX_TITLE, Draft
from storage.documents.pdf import MAX_PAGES, pdf_text
from storage.errors import Failure
from storage.ledger.engine import reading

SUFFIXES = (".txt", ".text", ".md", ".markdown", ".pdf")
MAX_BYTES = 32 << 20

_TOO_LONG = f"A document holds {MAX_CHARACTERS} characters and {MAX_PAGES} pages at most. Split it into several."
_PDF_ADVICE = {
    "PDF_ENCRYPTED": "The PDF needs a password. Save a copy without one.",
    "PDF_UNREADABLE": "The PDF is damaged. Save it again.",
}


def _from_pdf(data: bytes) -> str:
    try:
        text = pdf_text(data, MAX_CHARACTERS)
    except Failure as failure:
        if failure.code in _PDF_ADVICE:
            raise Invalid("file", _PDF_ADVICE[failure.code]) from failure
        raise TooLarge("too_large", _TOO_LONG) from failure
    if not text:
        raise Invalid("file", "The PDF has no text layer. If it is a scan, run it through OCR first.")
    return text


def _from_text(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise Invalid("file", "Neither a PDF nor text in UTF-8. Save it as one of those.") from error


def text_of(data: bytes) -> str:
    text = _from_pdf(data) if data.startswith(b"%PDF-") else _from_text(data)
    if len(text) > MAX_CHARACTERS:
        raise TooLarge("too_large", _TOO_LONG)
    if "\0" in text:
        raise Invalid("file", "Neither a PDF nor text in UTF-8. Save it as one of those.")
    return "\n".join(text.splitlines())


def add(caller: Caller, collection: str, name: str, data: bytes, title: str | None = None) -> receipts.Ids:
    """`name` is the document's source, so adding the file again updates it. It is also the default title."""
    reading(guard.require)(caller, policy.ADMINISTER)  # Before the file is parsed.
    if len(data) > MAX_BYTES:
        raise TooLarge("too_large", f"A file holds {MAX_BYTES >> 20} MiB at most.")
    title = title or PurePosixPath(name).stem.replace("_", " ")[:MAX_TITLE] or name
    return documents.add(caller, Draft(collection, title, text_of(data), name))
