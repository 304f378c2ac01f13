"""From pieces of text on a page to its lines, with tabs between cells."""

from collections.abc import Iterable
from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    left: float
    right: float
    middle: float  # From the top of the page.
    height: float


def _lines(pieces: Iterable[Piece]) -> list[list[Piece]]:
    lines: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.middle):
        if lines and piece.middle - lines[-1][0].middle < max(piece.height, lines[-1][0].height) / 2:
            lines[-1].append(piece)
        else:
            lines.append([piece])
    return [sorted(line, key=lambda piece: piece.left) for line in lines]


def _cells(letters: list[Piece]) -> list[Piece]:
    cells = [letters[0]]
    for letter in letters[1:]:
        last = cells[-1]
        gap = (letter.left - last.right) / max(last.height, 1)
        if gap > 0.5:
            cells.append(letter)
        else:
            cells[-1] = replace(last, text=last.text + " " * (gap > 0.12) + letter.text, right=letter.right)
    return cells


def _under(ruler: list[Piece], cells: list[Piece]) -> list[str] | None:
    """A table's row with its empty cells put back, if each cell lies under a column of its own."""
    row = [""] * len(ruler)
    for cell in cells:
        overlaps = [min(cell.right, column.right) - max(cell.left, column.left) for column in ruler]
        place = overlaps.index(max(overlaps))
        if row[place] or overlaps[place] <= 0:
            return None
        row[place] = cell.text
    return row


def text_of(pieces: Iterable[Piece], letters: bool = False) -> str:
    """`pieces` are whole cells, or with `letters` single characters."""
    rows: list[str] = []
    ruler: list[Piece] = []
    for line in _lines(pieces):
        cells = _cells(line) if letters else line
        row = _under(ruler, cells) if 3 <= len(cells) < len(ruler) <= 50 else None
        if row is None:
            ruler, row = cells, [cell.text for cell in cells]
        rows.append("\t".join(row))
    return "\n".join(rows)
