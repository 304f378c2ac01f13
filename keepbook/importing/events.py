"""What the tables of business events share."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from api.routes.business import NewEventSchema
from domain.access.callers import COMMAND_LINE
from domain.business import events
from domain.errors import Problem
from keepbook.importing.report import Report
from keepbook.importing.source import Source
from keepbook.importing.tables import Ids, Table, customer_of, grouped

BATCH = 200

Row = tuple[str, dict[str, Any]]


def read(type: str, table: Table, source: Source, report: Report) -> Iterator[tuple[str, Row]]:
    schema, ids = NewEventSchema(), Ids()

    def load(row: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        return customer_of(row), schema.load({**row, "type": type})

    for where, (customer, event) in table.rows(source, report, load):
        del event["type"]
        if "id" not in event:
            stated = {
                name: value.astimezone(UTC) if isinstance(value, datetime) else value for name, value in event.items()
            }
            event["id"] = ids.of(customer, sorted(stated.items()))
        yield customer, (where, event)


def store(type: str, rows: Iterator[tuple[str, Row]], report: Report) -> None:
    for customer, batch in grouped(rows, BATCH):
        _post(type, customer, batch, report)


def _post(type: str, customer: str, batch: Sequence[Row], report: Report) -> None:
    try:
        accepted = events.post_many(COMMAND_LINE, customer, type, [event for _, event in batch])
    except Problem as problem:
        if len(batch) == 1:
            report.refuse(batch[0][0], problem.detail)
        else:  # One bad row fails alone.
            for row in batch:
                _post(type, customer, [row], report)
    else:
        report.add(len(batch), accepted["stored"], accepted["receipt"])
