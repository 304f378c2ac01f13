"""Masking a mail's secrets while its orders stay readable.

A form puts `身份证号` beside the amount, and a long account number can pass for a card's. So the values of an order's
fields are set aside, and the rest is masked cell by cell.
"""

import re
from itertools import groupby

from domain.conversations.secrets import mask
from domain.mail.reading import labels, mentions
from domain.mail.reading.mentions import EXACT, Mention

# Two planes of private characters stand in for the values meanwhile.
_FIRST, _COUNT = 0xF0000, 0x20000
_STAND_INS = re.compile("[\U000f0000-\U0010ffff]")


def _is_safe(mention: Mention, words: str) -> bool:
    """Only a label such as `基金账号` vouches for what looks like a card number. `账号` may well mean a card."""
    vouched = mention.field == "account" and mention.rank == EXACT and mention.doubt is None
    understood = mention.value is not None or mention.doubt not in ("unreadable", "row_does_not_fit")
    return understood and (vouched or mask(words) == words)


def _set_aside(text: str) -> tuple[str, dict[int, str]]:
    found = mentions.find(text)
    every = [mention for group in (found.labelled, *found.rows) for mention in group if mention.field != "kind"]
    stand_ins: dict[str, int] = {}
    pieces, position = [], 0
    for start, end in sorted(m.span for m in every if _is_safe(m, text[slice(*m.span)])):
        if start >= position and len(stand_ins) < _COUNT:
            pieces += [text[position:start], chr(stand_ins.setdefault(text[start:end], _FIRST + len(stand_ins)))]
            position = end
    return "".join([*pieces, text[position:]]), {code: words for words, code in stand_ins.items()}


def _table(lines: list[str]) -> list[str]:
    """A cell may be the answer to its column's heading, or to the cell on its left."""
    masked: list[str] = []
    headings: list[str] = []
    for cells in (line.split("\t") for line in lines):
        if len(cells) != len(headings) or labels.header([labels.plain(cell) for cell in cells]):
            headings, above = cells, [""] * len(cells)
        else:
            above = headings
        is_header = not any(re.search(r"\d", cell) or _STAND_INS.search(cell) for cell in cells) and len(cells) > 2
        before = [""] * len(cells) if is_header else ["", *cells]
        asked = (f"{left if len(left) < 20 else ''} {top}" for left, top in zip(before, above, strict=False))
        masked.append("\t".join(map(mask, cells, asked)))
    return masked


def masked(text: str) -> str:
    guarded, values = _set_aside(_STAND_INS.sub("", text))
    runs = groupby(guarded.split("\n"), key=lambda line: "\t" in line)
    parts = ("\n".join(_table(list(lines))) if tabbed else mask("\n".join(lines)) for tabbed, lines in runs)
    return "\n".join(parts).translate(values)
