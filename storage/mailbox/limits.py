"""How much of a mail is read. docs/mail.md states each limit."""

from storage.errors import Failure

MAIL_BYTES = 25 << 20
MAIL_LINES = 500_000
MIME_BOUNDARIES = 2_000
MIME_DEPTH = 20
HEADER_CHARACTERS = 4_000
ATTACHMENTS = 20
TEXT_BYTES = 2 << 20
CHARACTERS = 500_000
PAGES = 20
PIXELS = 40_000_000
SHEET_BYTES = 20 << 20
SHEET_CELLS = 500_000
ORDERS = 1_000

PROBLEMS = {
    "mail_too_large": f"A mail may hold {MAIL_BYTES >> 20} MiB, in {MAIL_LINES:,} lines, at most.",
    "too_many_parts": f"A mail may hold {MIME_BOUNDARIES:,} MIME boundaries, {MIME_DEPTH} levels deep, at most.",
    "too_many_attachments": f"A mail may hold {ATTACHMENTS} attachments at most.",
    "too_much_text": f"A mail may hold {CHARACTERS:,} characters of text, and a text part {TEXT_BYTES >> 20} MiB.",
    "too_many_pages": f"A mail's PDFs and images may hold {PAGES} pages in all.",
    "too_many_pixels": f"An image may hold {PIXELS:,} pixels at most.",
    "sheet_too_large": f"A workbook may unpack to {SHEET_BYTES >> 20} MiB, and span {SHEET_CELLS:,} cells, at most.",
    "too_many_orders": f"The mail holds more than {ORDERS:,} orders, so none was taken. Ask for it in parts.",
    "not_a_mail": "Not a mail: it begins with no header. Send the whole message, as in an .eml file.",
    "broken": "The file is damaged, or locked with a password.",
    "unsupported_type": "Only text, HTML, CSV, xlsx, PDF, PNG, JPEG, TIFF, BMP, GIF and WebP files are read.",
    "ocr_unavailable": "The file needs OCR, which does not run here. Install the extra `ocr`.",
    "no_order": "No order was found in the mail.",
    "no_text": "No text was found in the file.",
}


class Unreadable(Failure):
    """A mail or file that is not read, for one of the `PROBLEMS`."""


def check(amount: float, limit: int, problem: str) -> None:
    if amount > limit:
        raise Unreadable(problem)
