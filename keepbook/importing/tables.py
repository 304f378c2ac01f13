"""The one reader of tables: it finds the columns by their many names, and checks each row as the API would."""

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any, TypeVar

import orjson
from marshmallow import ValidationError

from api.fields import check_ref
from keepbook.importing import records, values
from keepbook.importing.records import Record
from keepbook.importing.report import Report
from keepbook.importing.source import Source
from keepbook.importing.values import Habits, Unreadable

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")

SAMPLE = 50
HELD_ROWS = 5000
NOTHING = {"", "null", "none", "nan", "n/a", "#n/a", "-", "\\n"}
NUMBERS = (values.money, values.percent, values.months)
_CLOCK = re.compile(r"(?:[上下]午)?\s*\d{1,2}:\d\d.*")

Convert = Callable[[Any, Habits], Any]


def verbatim(value: Any, habits: Habits) -> Any:
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else value


def identifier(value: Any, habits: Habits) -> Any:
    if isinstance(value, str) and re.fullmatch(r"\d[.,]\d+E\+\d\d", value):
        raise Unreadable(f"{value} is a long id that a spreadsheet has rounded. Format the column as text.")
    if isinstance(value, float) and not (value.is_integer() and abs(value) < 2**53):
        raise Unreadable("A number that is no exact id. Write it in quotes.")
    return verbatim(int(value) if isinstance(value, float) else value, habits)


def choice(**spellings: str) -> Convert:
    """Each value with its other spellings, parted by spaces. Anything else is left for the schema to refuse."""
    meanings = {_plain(word): value for value, words in spellings.items() for word in (value, *words.split())}
    return lambda value, habits: meanings.get(_plain(str(value)[: values.LONGEST]), value)


def graded(letter: str) -> Convert:
    """`r3`, `3` and `R3 (medium)` are all R3."""
    pattern = re.compile(rf"{letter}?([1-5])(?:\.0)?(?![\d.,/~-]|.*[a-z]\d).*", re.IGNORECASE)

    def convert(value: Any, habits: Habits) -> Any:
        found = pattern.fullmatch(unicodedata.normalize("NFKC", str(value)[: values.LONGEST]))
        return letter + found[1] if found else value

    return convert


@dataclass(frozen=True)
class Column:
    name: str
    others: str = ""  # Its other names, parted by spaces, the most telling first.
    convert: Convert = identifier
    required: bool = False
    gapless: bool = False  # A file may lack it, but one that has it must fill it.
    whole: bool = False  # Somebody's words: not trimmed, and `None` or `-` is text.


CUSTOMER = Column("customer_id", "customer client_id client user_id 客户 客户编号 客户号 客户id 用户id")
TIME_NAMES = "timestamp datetime time date 时间 日期"


@lru_cache(maxsize=1024)
def _plain(name: str) -> str:
    """A unit that changes the meaning, as in `amount (thousands)`, stays in the name, so that it is not misread."""
    return re.sub(
        r"\((months|个?月|元|cny|rmb|usd|eur)\)$|[\W_]", "", unicodedata.normalize("NFKC", name).strip().casefold()
    )


class Table:
    def __init__(self, *columns: Column) -> None:
        self.columns = columns
        self.required = [column.name for column in columns if column.required]
        self._names = {column: [_plain(name) for name in (column.name, *column.others.split())] for column in columns}
        self._known = {name for names in self._names.values() for name in names}

    def _records(self, source: Source) -> Iterator[Record]:
        return records.read(source, lambda row: len({_plain(cell[: values.LONGEST]) for cell in row} & self._known))

    def _header(self, source: Source) -> dict[str, str]:
        return {_plain(name): name for record in islice(self._records(source), SAMPLE) for name, _ in record.cells}

    def lacks(self, source: Source) -> list[str]:
        header = self._header(source)
        return [c.name for c in self.columns if c.required and header.keys().isdisjoint(self._names[c])]

    def unread(self, source: Source) -> list[str]:
        return [
            name[: values.LONGEST] for plain, name in self._header(source).items() if plain and plain not in self._known
        ]

    def owns(self, source: Source) -> bool:
        return not self.lacks(source)

    def _cells(self, record: Record, trim: bool) -> dict[Column, Any]:
        """The filled cells of wanted columns. Where a column is there under two names, the more telling one counts."""
        named: dict[str, Any] = {}
        for name, cell in record.cells:
            if _plain(name) in self._known and named.setdefault(_plain(name), cell) != cell:
                raise Unreadable(f"Two columns are called {name}, and differ. Remove one.")
        for day, clock in (("date", "time"), ("日期", "时间"), ("交易日期", "交易时间"), ("tradedate", "tradetime")):
            if named.get(day) and clock in named and (not named[clock] or _CLOCK.fullmatch(str(named[clock]))):
                named[clock] = named[day] = f"{named[day]} {named[clock] or ''}"
        cells = {c: next((named[name] for name in names if name in named), None) for c, names in self._names.items()}
        filled = {column: cell for column, raw in cells.items() if (cell := _filled(column, raw, trim)) is not None}
        for column, names in self._names.items():
            if column.gapless and column not in filled and not named.keys().isdisjoint(names):
                raise Unreadable(f"{column.name}: Empty.")
        return filled

    def _habits(self, source: Source) -> Habits:
        """Read the whole file once: one date such as 25/03/2024 settles all others, unless another contradicts it."""
        orders, marks = set(), set()
        for record in self._records(source):
            for name, cell in record.cells:
                for column in (c for c, names in self._names.items() if _plain(name) in names):
                    if column.convert is values.time:
                        orders.add(values.date_order_shown(cell))
                    elif column.convert in NUMBERS:
                        marks.add(values.decimal_mark_shown(cell))
        order, mark = (shown.pop() if len(shown) == 1 else None for shown in (orders - {None}, marks - {None}))
        return Habits(source.dates or order, source.decimal or mark)

    def rows(self, source: Source, report: Report, load: Callable[[dict[str, Any]], T]) -> Iterator[tuple[str, T]]:
        """Each good row's place, and what `load` makes of it. A bad one is reported, and the rest go on."""
        habits, trim = self._habits(source), not records.is_json(source)
        if unread := self.unread(source):
            report.note(f"Columns not read: {', '.join(unread[:SAMPLE])}")
        given = {CUSTOMER.name: source.customer} if source.customer and CUSTOMER in self.columns else {}
        for record in self._records(source):
            with report.checking(record.where):
                if record.fault:
                    raise Unreadable(record.fault)
                yield record.where, load(given | _converted(self._cells(record, trim), habits))


def _filled(column: Column, cell: Any, trim: bool) -> Any:
    if not isinstance(cell, str) or column.whole:
        return None if cell == "" else cell
    if not trim and column.convert is identifier:  # In JSON, an id is exactly what it says.
        return cell or None
    text = re.sub(r'^="(.*)"$', r"\1", cell.strip())  # How spreadsheets are told to keep leading zeros.
    return None if text.casefold() in NOTHING else text


def _converted(cells: dict[Column, Any], habits: Habits) -> dict[str, Any]:
    row = {}
    for column, cell in cells.items():
        try:
            row[column.name] = column.convert(cell, habits)
        except Unreadable as error:
            raise Unreadable(f"{column.name}: {error}") from error
    return row


def take_id(row: dict[str, Any], name: str, advice: str = "") -> str:
    """Take an id out of a row. The API has it in the path, so its schemas do not check it."""
    if not isinstance(id := row.pop(name, None), str):
        raise Unreadable(f"{name}: Missing.{advice}")
    try:
        check_ref(id)
    except ValidationError as error:
        raise ValidationError({name: error.messages}) from error
    return id


def customer_of(row: dict[str, Any]) -> str:
    return take_id(row, CUSTOMER.name, " Add it, or give --customer.")


def digest(*parts: object) -> bytes:
    return hashlib.sha256(orjson.dumps(parts, default=str)).digest()[:12]


class Ids:
    """Ids that rows without one get again in a second run, so that nothing is doubled. Equal rows stay apart."""

    def __init__(self) -> None:
        self._seen = Counter[bytes]()

    def of(self, *parts: object) -> str:
        self._seen[key := digest(*parts)] += 1
        return f"{key.hex()}-{self._seen[key]}"


def grouped(rows: Iterable[tuple[K, T]], size: int) -> Iterator[tuple[K, Sequence[T]]]:
    """Rows in batches by key, so that a file which mixes its customers does not take a transaction for each row."""
    remaining = iter(rows)
    while held := list(islice(remaining, HELD_ROWS)):
        groups = defaultdict(list)
        for key, row in held:
            groups[key].append(row)
        for key, own in groups.items():
            yield from ((key, own[start : start + size]) for start in range(0, len(own), size))
