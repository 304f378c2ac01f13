"""One spelling for tables: a line for each row, and tabs between cells."""

import csv
import io
import re
from collections.abc import Callable
from functools import partial

from domain.mail.reading import labels

DELIMITERS = "\t,;|，；"
LONGEST_ROW = 20_000

Split = Callable[[str], list[str]]


def _tidy(cells: list[str]) -> list[str]:
    return [" ".join(cell.split()) for cell in cells]


def _delimited(delimiter: str, line: str) -> list[str]:
    line = line.strip().removeprefix("|").removesuffix("|") if delimiter == "|" else line
    return _tidy(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))


_SPLITS: list[Split] = [
    *(partial(_delimited, delimiter) for delimiter in DELIMITERS),
    lambda line: re.split(r"\s{2,}", line.strip()),
    str.split,
]


def _split_of(line: str) -> Split | None:
    """How the rows under this line are split, if it is a header."""
    if len(list(labels.within(labels.plain(line)))) < 3:
        return None
    return next((split for split in _SPLITS if labels.header([labels.plain(cell) for cell in split(line)])), None)


def from_text(text: str) -> str:
    """Rewrite the tables of orders in a text. All other lines stay as they are."""
    lines, split = [], None
    for line in text.split("\n"):
        if len(line) <= LONGEST_ROW and (row := line.lstrip("> ")):  # A reply quotes each row.
            split = _split_of(row) or split
            cells = split(row) if split else []
            if len(cells) >= 3 and (split is not str.split or _split_of(row) or re.search(r"\d{4}", row)):
                line = "\t".join(cells)
        lines.append(line)
    return "\n".join(lines)


def _rows(text: str, delimiter: str) -> list[list[str]]:
    return [_tidy(row) for row in csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)]


def from_csv(text: str) -> str:
    """Raises `csv.Error`. The delimiter is the one that sets most labels apart, since amounts hold commas too."""

    def merit(delimiter: str) -> tuple[int, int]:
        cells = [cell for row in _rows(labels.plain(text[:8000]), labels.plain(delimiter)) for cell in row]
        return sum(labels.heading(cell) is not None for cell in cells) * (delimiter in text), len(cells)

    rows = _rows(text, max(DELIMITERS, key=merit))
    return from_text("\n".join("\t".join(row) for row in rows if any(row)))
