"""From the bytes of a mail to its headers, text and files."""

import email
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.policy import Compat32
from email.utils import parseaddr, parsedate_to_datetime

from storage.mailbox import html, limits
from storage.mailbox.limits import Unreadable

# Mail labelled gb2312 is usually GBK. GB18030 holds both.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "x-gbk": "gb18030", "euc-cn": "gb18030", "us-ascii": "utf-8"}
_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")


@dataclass(frozen=True)
class File:
    name: str
    media_type: str
    charset: str | None
    content: bytes


@dataclass(frozen=True)
class Envelope:
    message_id: str
    subject: str
    sender: str
    sender_name: str
    sent_at: datetime | None


@dataclass(frozen=True)
class Letter:
    envelope: Envelope
    text: str
    files: list[File]


def visible(text: str) -> str:
    """Without control characters, and those that reorder what a reader sees."""
    return _INVISIBLE.sub("", re.sub("\r\n?", "\n", text))


def decoded(data: bytes, charset: str | None = None) -> str:
    from bs4 import UnicodeDammit

    limits.check(len(data), limits.TEXT_BYTES, "too_much_text")
    declared = [_SUPERSETS.get(charset.lower(), charset)] if charset else []
    return visible(UnicodeDammit(data, user_encodings=[*declared, "utf-8", "gb18030"]).unicode_markup or "")


class _Policy(Compat32):
    """The newer policies decode headers themselves, and lose the GBK characters of one labelled gb2312."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        value = re.sub(r"\r?\n", "", value[: limits.HEADER_CHARACTERS])
        return value if value.isascii() else decoded(value.encode("ascii", "surrogateescape"))


def _words(value: str) -> str:
    """A header's text, on one line."""
    with suppress(HeaderParseError, UnicodeError):
        value = "".join(
            part if isinstance(part, str) else decoded(part, charset) if charset else part.decode("raw-unicode-escape")
            for part, charset in decode_header(value)
        )
    return " ".join(visible(value).split())


def _message(raw: bytes) -> Message:
    limits.check(len(raw), limits.MAIL_BYTES, "mail_too_large")
    limits.check(max(raw.count(b"\n"), raw.count(b"\r")), limits.MAIL_LINES, "mail_too_large")
    limits.check(raw.count(b"\n--") + raw.count(b"\r--"), limits.MIME_BOUNDARIES, "too_many_parts")
    try:
        return email.message_from_bytes(raw.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=_Policy())
    except RecursionError as error:
        raise Unreadable("too_many_parts") from error


def _sent_at(message: Message) -> datetime | None:
    with suppress(ValueError, OverflowError):
        time = parsedate_to_datetime(message.get("Date", ""))
        if 1970 < time.year < 3000:
            return time if time.tzinfo else time.replace(tzinfo=UTC)
    return None


def _envelope(message: Message) -> Envelope:
    sender = message.get("From", "")[:500]  # The address parser recurses on each bracket.
    name, address = parseaddr(sender) if sender.count("(") + sender.count(":") < 20 else ("", "")
    id, subject = (_words(message.get(header, "")) for header in ("Message-ID", "Subject"))
    return Envelope(id, subject, _words(address or sender), _words(name), _sent_at(message))


def _filename(part: Message) -> str:
    name = part.get_param("filename", header="content-disposition") or part.get_param("name") or ""
    if isinstance(name, tuple):  # RFC 2231: the charset, the language, and the bytes as Latin-1.
        name = decoded(name[2].encode("raw-unicode-escape"), name[0])
    return re.split(r"[/\\]", _words(name))[-1][-200:]


def _forwarded(message: Message, depth: int) -> Iterator[str | File]:
    head = _envelope(message)
    yield f"---------- Forwarded message ----------\nFrom: {head.sender}\nSubject: {head.subject}"
    yield from _pieces(message, depth + 1)


def _best_alternative(parts: list[Message], depth: int) -> Iterator[str | File]:
    """The files of every version, and the text of one: the first, unless a later one keeps a table's cells apart."""
    versions = [list(_pieces(part, depth + 1)) for part in parts]
    texts = ["\n\n".join(piece for piece in pieces if isinstance(piece, str)) for pieces in versions]
    yield max(texts, key=lambda text: (bool(text.strip()), "\t" in text), default="")
    yield from (piece for pieces in versions for piece in pieces if isinstance(piece, File))


def _pieces(part: Message, depth: int) -> Iterator[str | File]:
    limits.check(depth, limits.MIME_DEPTH, "too_many_parts")
    kind, payload = part.get_content_type(), part.get_payload() if part.is_multipart() else None
    if not isinstance(payload, list):
        yield from _leaf(part, depth)
        return
    children = [child for child in payload if isinstance(child, Message)]
    if kind == "multipart/alternative":
        yield from _best_alternative(children, depth)
    else:
        for child in children:
            yield from _forwarded(child, depth) if kind == "message/rfc822" else _pieces(child, depth + 1)


def _leaf(part: Message, depth: int) -> Iterator[str | File]:
    kind, name, charset = part.get_content_type(), _filename(part), part.get_content_charset()
    content = part.get_payload(decode=True)
    content = content if isinstance(content, bytes) else b""
    inline = not name and part.get_content_disposition() != "attachment"
    if name.lower().endswith(".eml"):
        yield from _forwarded(_message(content), depth)
    elif inline and kind == "text/html":
        yield html.text_of(decoded(content, charset))
    elif inline and kind.startswith(("text/plain", "multipart/")):  # A multipart here has lost its boundary.
        yield decoded(content, charset)
    else:
        yield File(name or "unnamed", visible(kind)[:127], charset, content)


def envelope_of(raw: bytes) -> Envelope:
    """What can be said of a mail that is refused."""
    head = re.split(rb"\r?\n\r?\n", raw[: 64 << 10], maxsplit=1)[0]
    return _envelope(email.message_from_bytes(head, policy=_Policy()))


def parse(raw: bytes) -> Letter:
    message = _message(raw)
    if not len(message):
        raise Unreadable("not_a_mail")
    texts, files, characters = [], [], 0
    for piece in _pieces(message, 0):
        if isinstance(piece, File):
            files.append(piece)
        else:
            texts.append(piece.strip("\n"))
            characters += len(piece)
        limits.check(len(files), limits.ATTACHMENTS, "too_many_attachments")
        limits.check(characters, limits.CHARACTERS, "too_much_text")
    return Letter(_envelope(message), "\n\n".join(filter(None, texts)), files)
