"""The text of PDFs and images."""

import io
import warnings
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pypdfium2 as pdfium
from PIL import Image, ImageDraw, ImageFont, ImageOps, ImageSequence

from storage.documents.pdf import pdfium_lock
from storage.mailbox import layout, limits, ocr
from storage.mailbox.limits import Unreadable
from storage.mailbox.ocr import Reading

FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP")
PAGE_CHARACTERS = limits.CHARACTERS // limits.PAGES
SCAN_SIDE = 1600
# A scanner's app often stamps a few words of real text on the picture of the page.
STAMP_CHARACTERS = 80


class Pages:
    """The pages that a mail has left. Its files share them, so that one mail cannot hold a worker for long."""

    def __init__(self) -> None:
        self._taken = 0

    def take(self, count: int) -> None:
        limits.check(self._taken + count, limits.PAGES, "too_many_pages")
        self._taken += count


def _joined(pages: list[Reading]) -> Reading:
    return Reading("\n\n".join(page.text for page in pages), [part for page in pages for part in page.unsure])


def _letters(text: Any) -> Iterator[layout.Piece]:
    """By their place on the page: a form's values are often stored after all of its labels."""
    for index in range(text.count_chars()):
        if letter := text.get_text_range(index, 1).strip():
            left, bottom, right, top = text.get_charbox(index, loose=True)
            yield layout.Piece(letter, left, right, -(top + bottom) / 2, top - bottom)


def _pdf_page(page: Any, has_form: bool) -> Reading:
    pictures = [picture.get_px_size() for picture in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])]
    limits.check(max((width * height for width, height in pictures), default=0), limits.PIXELS, "too_many_pixels")
    text = page.get_textpage()
    limits.check(count := text.count_chars(), PAGE_CHARACTERS, "too_much_text")
    # What is typed into a form's fields is drawn on the page, but is no part of its text.
    if count > (STAMP_CHARACTERS if pictures else 0) and not has_form and not page.get_rotation():
        return Reading(layout.text_of(_letters(text), letters=True))
    return ocr.read(page.render(scale=SCAN_SIDE / max(*page.get_size(), 1)).to_pil())


def read_pdf(content: bytes, pages: Pages) -> Reading:
    try:
        with pdfium_lock, closing(pdfium.PdfDocument(content)) as pdf:
            pages.take(len(pdf))
            pdf.init_forms()
            return _joined([_pdf_page(page, bool(pdf.get_formtype())) for page in pdf])
    except pdfium.PdfiumError as error:
        raise Unreadable("broken") from error


def _frames(content: bytes, pages: Pages) -> Iterator[Image.Image]:
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow warns of sizes that are refused below.
            image = Image.open(io.BytesIO(content), formats=FORMATS)
        is_fax = image.format == "TIFF"  # The frames of other formats are an animation.
        pages.take(getattr(image, "n_frames", 1) if is_fax else 1)
        for frame in ImageSequence.Iterator(image) if is_fax else [image]:
            limits.check(frame.width * frame.height, limits.PIXELS, "too_many_pixels")
            yield ImageOps.exif_transpose(frame)
    except Image.DecompressionBombError as error:
        raise Unreadable("too_many_pixels") from error
    except (OSError, SyntaxError, ValueError, TypeError, EOFError) as error:  # Pillow's decoders raise all of these.
        raise Unreadable("broken") from error


def read_image(content: bytes, pages: Pages) -> Reading:
    return _joined([ocr.read(frame) for frame in _frames(content, pages)])


def recognisers_work() -> bool:
    """Whether a known line survives the whole way of a scan: drawn, put in a PDF, rendered and recognised."""
    image, pdf = Image.new("RGB", (800, 120), "white"), io.BytesIO()
    ImageDraw.Draw(image).text((30, 40), "Order 582046", "black", ImageFont.load_default(32))
    image.save(pdf, "PDF")
    return "582046" in read_pdf(pdf.getvalue(), Pages()).text
