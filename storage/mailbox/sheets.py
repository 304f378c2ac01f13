"""The text of a workbook: a line for each row, and tabs between cells."""

import io
import re
import zipfile
import zlib
from functools import reduce

from python_calamine import CalamineError, CalamineWorkbook

from storage.mailbox import limits
from storage.mailbox.limits import Unreadable

_ROW = re.compile(rb"<(?:\w{1,9}:)?row\b")
_CELL = re.compile(rb"<(?:\w{1,9}:)?c\b")
_PLACE = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]{0,9})(\d{1,12})""")


def _span(sheet: bytes) -> int:
    """The cells that calamine would allocate: the whole rectangle, even for two cells in opposite corners."""
    rows = _ROW.split(sheet)
    height, width = len(rows), max(len(_CELL.findall(row)) for row in rows)
    for place in _PLACE.finditer(sheet):
        height = max(height, int(place[2]))
        width = max(width, reduce(lambda number, letter: number * 26 + letter - 64, place[1].upper(), 0))
    return height * width


def _check_size(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise Unreadable("unsupported_type")
        limits.check(sum(entry.file_size for entry in archive.infolist()), limits.SHEET_BYTES, "sheet_too_large")
        parts = (archive.read(entry) for entry in archive.infolist())
        limits.check(sum(_span(part) for part in parts if b"sheetData" in part), limits.SHEET_CELLS, "sheet_too_large")


def _cell(value: object) -> str:
    # A sheet keeps 15 digits. A longer number stays in exponent form, to show that its end is lost.
    return f"{value:.15g}" if isinstance(value, float) else " ".join(str(value).split())


def read(content: bytes) -> str:
    lines, characters = [], 0
    try:
        _check_size(content)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
            for name in workbook.sheet_names:
                lines.append(f"[{name}]")
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                for row in sheet.iter_rows() if sheet.height else ():
                    if (line := "\t".join(map(_cell, row))).strip():
                        lines.append(line)
                        limits.check(characters := characters + len(line), limits.CHARACTERS, "too_much_text")
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise Unreadable("broken") from error
    return "\n".join(lines)
