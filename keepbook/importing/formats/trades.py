"""Trades."""

from collections.abc import Iterator

from keepbook.importing import events, values
from keepbook.importing.formats import Format
from keepbook.importing.report import Report
from keepbook.importing.source import Source
from keepbook.importing.tables import CUSTOMER, TIME_NAMES, Column, Table, choice
from storage.ledger import business
from storage.ledger.engine import reading

MOST_NAMED = 20
SIDES = choice(buy="b bought purchase subscribe 买 买入 申购 认购", sell="s sold sale redeem 卖 卖出 赎回")
TABLE = Table(
    CUSTOMER,
    Column("product", "product_code product_id code 产品代码 产品编号 基金代码 产品", required=True),
    Column("side", "direction action buy_sell 方向 买卖方向 交易方向 交易类型", SIDES, required=True),
    Column("amount", "金额 交易金额", values.money, required=True),
    Column("id", "trade_id event_id order_id 交易编号 流水号 订单号"),
    Column("occurred_at", f"traded_at trade_time trade_date 交易时间 交易日期 {TIME_NAMES}", values.time, gapless=True),
)


def load(source: Source, report: Report) -> None:
    codes = set()

    def noting_products() -> Iterator[tuple[str, events.Row]]:
        for customer, row in events.read("trade", TABLE, source, report):
            codes.add(row[1]["product"])
            yield customer, row

    events.store("trade", noting_products(), report)
    if unknown := sorted(codes - reading(business.products_by_code)(codes).keys()):
        report.note(f"{len(unknown)} traded products are not in the catalogue: {', '.join(unknown[:MOST_NAMED])}")


FORMAT = Format.of_table("trades", TABLE, load, rank=11)
