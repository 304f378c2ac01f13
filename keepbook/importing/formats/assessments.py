"""Risk assessments."""

from keepbook.importing import events, values
from keepbook.importing.formats import Format
from keepbook.importing.report import Report
from keepbook.importing.source import Source
from keepbook.importing.tables import CUSTOMER, TIME_NAMES, Column, Table, graded

TABLE = Table(
    CUSTOMER,
    Column("investor_type", "投资者类型 测评结果 风险承受能力", graded("C"), required=True),
    Column("id", "assessment_id event_id 测评编号"),
    Column("occurred_at", f"assessed_at assessment_date 测评时间 测评日期 {TIME_NAMES}", values.time, gapless=True),
    Column("expires_at", "expires expiry expiry_date valid_until 到期日 到期时间 有效期至", values.time),
    Column("horizon_months", "投资期限", values.months),
    Column("max_loss", "最大亏损 可承受亏损", values.percent),
)


def load(source: Source, report: Report) -> None:
    events.store("assessment", events.read("assessment", TABLE, source, report), report)


FORMAT = Format.of_table("assessments", TABLE, load, rank=12)
