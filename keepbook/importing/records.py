"""A file's records under the file's own column names: from CSV, JSON or JSON Lines."""

import csv
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import orjson

from keepbook.importing.source import Source

SEPARATORS = ",;\t|"
HEADER_WITHIN = 30  # Rows of titles and notes may come first.
# Keys under which an object holds its records. Its other fields apply to each of them.
LISTS = ("messages", "conversations", "products", "assessments", "trades", "assignments", "items", "data", "records")
PARENT_IDS = {"messages": "conversation_id"}

Score = Callable[[Sequence[str]], int]


@dataclass(frozen=True, slots=True)
class Record:
    where: str
    cells: Sequence[tuple[str, Any]] = ()
    fault: str | None = None


def is_json(source: Source) -> bool:
    return source.document is not None or bool(source.first)


def read(source: Source, score: Score) -> Iterator[Record]:
    """`score` says how many names in a row are those of wanted columns, which is how a CSV file's header is found."""
    if isinstance(source.document, list):
        return _array(source)
    if source.document is not None:
        return _unfolded("", source.document, {})
    return _json_lines(source) if source.first else _csv(source, score)


def _array(source: Source) -> Iterator[Record]:
    for index, item in enumerate(source.document):
        yield from _unfolded(source.place_of_item(index), item if isinstance(item, dict) else None, {})


def _json_lines(source: Source) -> Iterator[Record]:
    for number, line in enumerate(source.lines(), start=1):
        if line.strip():
            try:
                yield from _unfolded(f"Line {number}", orjson.loads(line.lstrip("\ufeff")), {})
            except orjson.JSONDecodeError as error:
                yield Record(f"Line {number}", fault=f"Not valid JSON at character {error.pos + 1}.")


def _unfolded(where: str, value: Any, shared: dict[str, Any]) -> Iterator[Record]:
    if isinstance(value, list):
        for number, item in enumerate(value, start=1):
            place = f"{where}, item {number}" if where else f"Item {number}"
            yield from _unfolded(place, item if isinstance(item, dict) else None, shared)
    elif not isinstance(value, dict):
        yield Record(where, fault="Not a JSON object.")
    elif key := next((key for key in LISTS if isinstance(value.get(key), list)), None):
        # A conversation's own id and name are not those of its messages.
        fields = {name: cell for name, cell in value.items() if name not in (*LISTS, "id", "name")}
        own = {PARENT_IDS[key]: value["id"]} if key in PARENT_IDS and "id" in value else {}
        yield from _unfolded(where, value[key], shared | own | fields)
    else:
        yield Record(where or "Line 1", list((shared | value).items()))


def _rows(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str] | None]]:
    """Each row with its first line's number. A broken row is None, and costs one line: a stray quote swallows none."""
    fresh, again, taken, number = iter(lines), deque[str](), list[str](), 1

    def feed() -> Iterator[str]:
        while line := (again.popleft() if again else next(fresh, "")):
            taken.append(line)
            yield line

    while True:
        try:
            for row in csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=True):
                yield number, row
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            yield number, None
            number += 1
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def _csv(source: Source, score: Score) -> Iterator[Record]:
    candidates = (
        (separator, number, row)
        for separator in SEPARATORS
        for number, row in islice(_rows(source.lines(), separator), HEADER_WITHIN)
        if row
    )
    separator, start, header = max(candidates, key=lambda found: score(found[2]), default=(",", 0, []))
    while header and not header[-1].strip():
        header.pop()
    for number, row in _rows(source.lines(), separator):
        where = f"Line {number}"
        if number <= start or (row is not None and (not "".join(row).strip() or row[: len(header)] == header)):
            continue
        if row is None:
            yield Record(where, fault='A quote is not closed, or a cell is too long. Write a quote in a cell as "".')
        elif "".join(row[len(header) :]).strip():
            yield Record(where, fault=f"More cells than the header has. Put text that holds {separator!r} in quotes.")
        else:
            yield Record(where, list(zip(header, [*row, *[""] * (len(header) - len(row))], strict=False)))
