"""Finding where a text gives an order's fields: after labels, under a table's header, or in a sentence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from domain.mail.reading import labels, values
from domain.mail.reading.labels import Label
from domain.mail.reading.values import Value

LONGEST_VALUE = 120
# How much a mention counts. Where a field has mentions of several ranks, the highest speak.
SENTENCE, LOOSE, EXACT = range(3)

_LINK = re.compile(r"\)?[ \t]*(?:[:=]|是|为|is |of )?[ \t:=,;|_*\"'、—–]*(?:- )?")
_BLANK = re.compile(r"(?:人民币|rmb|cny)?[\s_/\-—–.,;:*\"'|¥元份年月日()]*|无|n/?a|none|null")
_TOTAL = re.compile(r"(?:^|\t)(?:合 ?计|总 ?计|小计|(?:sub|grand )?totals?|sum):?(?:\t|$)")
_MAIL_HEADER = re.compile(r"[> *]*(?:from|to|subject|发件人|收件人|主题)\*? ?:")


@dataclass(frozen=True, slots=True)
class Mention:
    field: str
    value: str | None
    quote: str
    rank: int
    span: tuple[int, int]  # Of the value, in the whole text.
    doubt: str | None = None


@dataclass(frozen=True)
class Found:
    rows: list[list[Mention]]  # One list for each row of a table.
    labelled: list[Mention]
    unlabelled: list[Mention]


@dataclass(frozen=True, slots=True)
class _Line:
    text: str
    plain: str
    offset: int


def _mention(line: _Line, field: str, found: Value, at: int, rank: int, quoted_from: int | None = None) -> Mention:
    start, end = at + found.start, at + found.end
    value = found.value
    if field in ("product", "account") and value == line.plain[start:end]:  # A code keeps its letter case.
        value = labels.half_width(line.text[start:end])
    quote = " ".join(line.text[start if quoted_from is None else quoted_from : end].split())
    return Mention(field, value, quote, rank, (line.offset + start, line.offset + end), found.doubt)


def _read(line: _Line, label: Label, start: int, end: int, expected: bool, quoted_from: int | None) -> list[Mention]:
    """The mentions in `line[start:end]`. Where a value is `expected`, words that cannot be read are one too."""
    words = line.plain[start : min(end, start + LONGEST_VALUE)].rstrip(" \t\"',;|")
    if label.field not in values.READERS or _BLANK.fullmatch(words.partition("\t")[0]):
        return []
    found = values.READERS[label.field](words, label.words)
    if not found and expected and label.exact and label.field != "currency":
        found = [Value(None, 0, len(words.partition("\t")[0]), "unreadable")]
    rank = EXACT if label.exact else LOOSE
    mentions = [_mention(line, label.field, value, start, rank, quoted_from) for value in found]
    if label.field in ("amount", "shares"):
        # Forms print a zero in the one of the two that does not apply.
        mentions = [_with_unit(m, line) for m in mentions if m.doubt != "zero"]
        if any(mention.value for mention in mentions):
            said = label.words if quoted_from is None else mentions[0].quote
            mentions += [Mention("kind", k.value, said, LOOSE, (0, 0)) for k in values.kinds_in(label.words)]
    return mentions


def _with_unit(mention: Mention, line: _Line) -> Mention:
    unit = values.unit_of(line.plain[mention.span[0] - line.offset : mention.span[1] - line.offset])
    return replace(mention, doubt="wrong_unit") if unit not in (None, mention.field) and mention.value else mention


def _row(line: _Line, columns: list[Label | None]) -> list[Mention]:
    cells, mentions, start = line.plain.split("\t"), [], 0
    for label, cell in zip(columns, cells, strict=False):
        if label:
            # A spreadsheet keeps leading zeros when the cell is written as '000001 or ="000001".
            mentions += _read(line, label, start + len(cell) - len(cell.lstrip(" '=\"")), start + len(cell), True, None)
        start += len(cell) + 1
    if (len(cells) < len(columns) and any(columns[len(cells) :])) or any(cells[len(columns) :]):
        return [replace(mention, doubt="row_does_not_fit") for mention in mentions]
    return mentions


def _labelled(line: _Line, below: _Line | None, last_quantity: str) -> Iterator[Mention]:
    found = list(labels.within(line.plain))
    for label, following in zip(found, [*found[1:], None], strict=False):
        if label.field == "again":
            label = replace(label, field="shares" if "份" in label.words else last_quantity)
        elif label.field in ("amount", "shares"):
            last_quantity = label.field
        link = _LINK.match(line.plain, label.end)
        start, end = link.end() if link else label.end, following.start if following else len(line.plain)
        is_form = bool(re.search("[:=\t]", line.plain[label.end : start]))
        if not (label.exact or is_form or label.field != "product"):
            continue  # `基金` and `fund` are in most sentences about an order.
        if following and not following.exact and not re.match(r" ?[:=\t]", line.plain[following.end :]):
            end = len(line.plain)  # A word of the value, as in `产品: 华夏成长基金 (000001)`.
        yield from _read(line, label, start, end, is_form, label.start)
        if below and start == len(line.plain) and labels.heading(line.plain):
            indent = len(below.plain) - len(below.plain.lstrip())
            yield from _read(below, label, indent, len(below.plain), False, None)


def _sentence(line: _Line) -> Iterator[Mention]:
    words = line.plain[:1000]
    kinds = values.kinds_in(words)
    for kind in kinds:
        yield _mention(
            line, "kind", replace(kind, end=min(len(words), kind.end + 12)), 0, SENTENCE, max(0, kind.start - 12)
        )
    if kinds:
        found = [*values.quantities_in(words), *(("product", code) for code in values.codes_in(words))]
        for field, value in found:
            yield _mention(line, field, replace(value, doubt=value.doubt or "unlabelled"), 0, SENTENCE)


def _lines(text: str) -> list[_Line]:
    lines, offset = [], 0
    for line, plain in zip(text.split("\n"), labels.plain(text).split("\n"), strict=True):
        if line.strip():
            lines.append(_Line(line, plain, offset))
        offset += len(line) + 1
    return lines


def find(text: str) -> Found:
    """`text` has its tables in the form that `tables` gives them."""
    found, lines = Found([], [], []), _lines(text)
    columns, last_quantity = None, "amount"
    for index, line in enumerate(lines):
        cells = line.plain.split("\t")
        if header := labels.header(cells):
            columns = header
        elif columns and _TOTAL.search(line.plain):
            continue
        elif columns and len(cells) >= 3 and (row := _row(line, columns)) and any(m.value for m in row):
            found.rows.append(row)
        else:
            below = lines[index + 1] if index + 1 < len(lines) else None
            mentions = list(_labelled(line, below, last_quantity))
            if any(_MAIL_HEADER.match(near.plain) for near in lines[max(0, index - 1) : index + 2]):
                # The day on which a forwarded mail was sent is not the order's.
                mentions = [m for m in mentions if m.field != "date" or m.rank == EXACT]
            last_quantity = next((m.field for m in mentions[::-1] if m.field in ("amount", "shares")), last_quantity)
            found.labelled.extend(mentions)
            found.unlabelled.extend(() if any(m.rank == EXACT for m in mentions) else _sentence(line))
    return found
