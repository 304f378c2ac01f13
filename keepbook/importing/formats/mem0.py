"""Mem0's memories, as `get_all` returns them: its whole reply, the list in it, or one memory a line."""

import uuid
from collections.abc import Iterator
from typing import Any

import orjson
from marshmallow import EXCLUDE

from api.fields import day, ref, words
from api.json_values import json_object
from api.mem0.requests import Mem0ScopeSchema, Moment
from domain.access.callers import COMMAND_LINE
from domain.conversations.intake import Draft
from domain.items import mem0_writes, notes
from domain.items.filters import ENTITIES
from keepbook.importing.formats import Format
from keepbook.importing.report import Report
from keepbook.importing.source import Source

LONGEST_ID = 100


class ExportedSchema(Mem0ScopeSchema):
    id = ref()
    memory = words(required=True)
    role = ref()
    metadata = json_object(64)
    created_at = Moment()
    expiration_date = day(allow_none=True)

    class Meta:
        unknown = EXCLUDE  # Its hashes, scores and categories.


def _rows_in(value: Any) -> list[Any]:
    """The memories in a reply, or in a list of replies, which saving each page or each user's gives."""
    inner = value.get("results", value.get("memories")) if isinstance(value, dict) else value
    return [row for part in inner for row in _rows_in(part)] if isinstance(inner, list) else [value]


def owns(source: Source) -> bool:
    has_memory = (isinstance(row, dict) and "memory" in row for row in _rows_in(source.first))
    return source.first.get("results") == [] or any(has_memory)


def _rows(source: Source, report: Report) -> Iterator[tuple[str, Any]]:
    if isinstance(source.document, list) and _rows_in(source.document) == source.document:
        yield from ((source.place_of_item(index), row) for index, row in enumerate(source.document))
        return
    if source.document is not None:
        yield from ((f"Memory {number}", row) for number, row in enumerate(_rows_in(source.document), start=1))
        return
    for number, line in enumerate(source.lines(), start=1):
        try:
            value = orjson.loads(line) if line.strip() else []
        except orjson.JSONDecodeError:
            report.refuse(f"Line {number}", "Not valid JSON.")
        else:
            yield from ((f"Line {number}", row) for row in _rows_in(value))


def _addition(row: dict[str, Any], customer: str | None) -> mem0_writes.Addition:
    scope = mem0_writes.Scope(**{"user_id": customer} | {name: row[name] for name in ENTITIES if name in row})
    id = row.get("id", "")
    if not 0 < len(id) <= LONGEST_ID:  # One made from the row is the same the next time, so nothing is doubled.
        id = str(uuid.UUID(bytes=notes.address(id, scope, row["memory"])[:16]))
    draft = Draft("assistant" if row.get("role") == "assistant" else "user", row["memory"])
    times = row.get("created_at"), row.get("expiration_date")
    return mem0_writes.Addition(scope, [draft], False, row.get("metadata", {}), *times, id=id)


def load(source: Source, report: Report) -> None:
    schema = ExportedSchema()
    for where, row in _rows(source, report):
        with report.checking(where):
            added = mem0_writes.add(COMMAND_LINE, _addition(schema.load(row), source.customer))
            report.add(1, sum(result["event"] == "ADD" for result in added["results"]), added["receipt"])


FORMAT = Format("mem0", "memories", "what Mem0's `get_all` returns", owns, load, rank=5)
