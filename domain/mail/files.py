"""Which reader a file goes to. Its first bytes decide before its name does, since senders mislabel both."""

import csv
import re
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from domain.mail.reading import tables
from storage.mailbox import html, mime
from storage.mailbox.limits import Unreadable

if TYPE_CHECKING:
    from storage.mailbox.ocr import Reading
    from storage.mailbox.scans import Pages

_SIGNATURES = {
    "pdf": re.compile(rb"\s{0,64}%PDF-"),
    "workbook": re.compile(rb"PK\x03\x04"),
    "image": re.compile(rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|GIF8[79]a|BM.{4}\0{4}|RIFF.{4}WEBP", re.S),
}
_READ_SUFFIXES = {".pdf", ".xlsx", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp"}


def _format(content: bytes) -> str | None:
    return next((name for name, signature in _SIGNATURES.items() if signature.match(content)), None)


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def written_text(file: mime.File) -> str | None:
    """The text of a file that is nothing but text. None for any other."""
    suffix = _suffix(file.name)
    if _format(file.content) or suffix in _READ_SUFFIXES:
        return None
    if suffix in (".csv", ".tsv") or file.media_type in ("text/csv", "text/tab-separated-values"):
        text = mime.decoded(file.content, file.charset)
        try:
            return tables.from_csv(text)
        except csv.Error:  # A quotation mark that never closes. Read line by line, it spoils one row only.
            return tables.from_text(text)
    if suffix in (".html", ".htm") or file.media_type == "text/html":
        return tables.from_text(html.text_of(mime.decoded(file.content, file.charset)))
    if suffix == ".txt" or file.media_type.startswith("text/"):
        return tables.from_text(mime.decoded(file.content, file.charset))
    return None


def recognised(name: str, content: bytes, pages: "Pages") -> "Reading":
    """The text of a PDF, an image or a workbook. This is slow, and loads libraries that the API has no use for."""
    from storage.mailbox import ocr, scans, sheets

    match _format(content):
        case "pdf":
            reading = scans.read_pdf(content, pages)
        case "image":
            reading = scans.read_image(content, pages)
        case "workbook":
            reading = ocr.Reading(sheets.read(content))
        case _:
            raise Unreadable("broken" if _suffix(name) in _READ_SUFFIXES else "unsupported_type")
    if not reading.text.strip():
        raise Unreadable("no_text")
    return ocr.Reading(tables.from_text(mime.visible(reading.text)), reading.unsure)
