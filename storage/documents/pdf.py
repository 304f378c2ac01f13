"""The text layer of a PDF."""

import threading
from contextlib import closing

from storage.errors import Failure

MAX_PAGES = 2000

pdfium_lock = threading.Lock()  # PDFium is not thread-safe, even across documents.


def pdf_text(data: bytes, max_characters: int = 1_000_000) -> str:
    """The pages' text, with a blank line between pages. A scan without a text layer gives an empty string.

    Fails with `PDF_ENCRYPTED`, `PDF_UNREADABLE` or `PDF_TOO_LONG`.
    """
    import pypdfium2

    pages, room = [], max_characters
    try:
        with pdfium_lock, closing(pypdfium2.PdfDocument(data)) as document:
            if len(document) > MAX_PAGES:
                raise Failure("PDF_TOO_LONG")
            for page in document:
                with closing(page), closing(page.get_textpage()) as layer:
                    if (room := room - layer.count_chars()) < 0:
                        raise Failure("PDF_TOO_LONG")
                    pages.append(layer.get_text_bounded().replace("\r\n", "\n").strip())
    except pypdfium2.PdfiumError as error:
        locked = error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD
        raise Failure("PDF_ENCRYPTED" if locked else "PDF_UNREADABLE") from error
    # PDFium puts U+0002 where a hyphen broke a word at the end of a line.
    return "\n\n".join(filter(None, pages)).replace("\x02", "")
