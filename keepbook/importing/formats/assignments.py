"""Which customers are assigned to which staff."""

from dataclasses import replace
from typing import Any

from domain.access import staff
from domain.access.callers import COMMAND_LINE_ADMIN
from keepbook.importing.formats import Format
from keepbook.importing.report import Report
from keepbook.importing.source import Source
from keepbook.importing.tables import CUSTOMER, Column, Table, customer_of, take_id
from storage.ledger import assignments
from storage.ledger.engine import reading

TABLE = Table(
    CUSTOMER,
    Column("staff_id", "staff advisor_id advisor employee_id 员工编号 工号 员工 顾问 客户经理", required=True),
)


def _pair(row: dict[str, Any]) -> tuple[str, str]:
    return take_id(row, "staff_id"), customer_of(row)


def load(source: Source, report: Report) -> None:
    for where, pair in TABLE.rows(source, report, _pair):
        with report.checking(where):
            if new := not reading(assignments.exists)(*pair):
                staff.assign(COMMAND_LINE_ADMIN, *pair)
            report.add(1, new)


def owns(source: Source) -> bool:
    """An assignment grants access, so a file with further columns, which may be of any kind, needs `--format`."""
    return TABLE.owns(source) and not TABLE.unread(source)


FORMAT = replace(Format.of_table("assignments", TABLE, load, rank=14), owns=owns)
