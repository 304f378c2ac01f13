"""The text of an HTML mail: a line for each block or table row, and tabs between cells."""

import re
from html.parser import HTMLParser

_BLOCKS = {"p", "div", "br", "li", "dt", "hr", "pre", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6"}
_UNSEEN = {"script", "style", "title", "template"}
_ROW, _CELL = "\x01", "\x02"


class _Reader(HTMLParser):
    """A stream, not a tree, so that time grows with the length alone, however deep the tags nest."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._open: set[str] = set()

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._open.add(tag)
        self.pieces.append(_CELL if tag in ("td", "th") else _ROW if tag == "tr" else "\n" if tag in _BLOCKS else "")

    def handle_endtag(self, tag: str) -> None:
        self._open.discard(tag)
        self.pieces.append(_ROW if tag == "table" else "\n" if tag in _BLOCKS else "")

    def handle_data(self, data: str) -> None:
        if self._open.isdisjoint(_UNSEEN):
            self.pieces.append(data if "pre" in self._open else re.sub(r"\s+", " ", data))


def _row(row: str) -> str:
    before, *cells = (cell.strip() for cell in row.split(_CELL))
    return "\n".join([before, "\t".join(cells)])


def text_of(markup: str) -> str:
    reader = _Reader()
    # The parser raises on a marked section that it does not know. A last tag ends the text in place of `close`,
    # which takes quadratic time over comments that never end.
    reader.feed(markup.replace("<![", "<! [") + "<br>")
    lines = "\n".join(map(_row, "".join(reader.pieces).split(_ROW))).split("\n")
    return "\n".join(line.strip(" ") for line in lines if line.strip())
