"""The product catalogue."""

from typing import Any

from api.routes.business import ProductSchema
from domain.access.callers import COMMAND_LINE_ADMIN
from domain.business import catalogue
from keepbook.importing import values
from keepbook.importing.formats import Format
from keepbook.importing.report import Report
from keepbook.importing.source import Source
from keepbook.importing.tables import Column, Table, graded, take_id, verbatim
from storage.ledger.business import Product

TABLE = Table(
    Column("code", "product_code product_id product 产品代码 产品编号 基金代码 代码", required=True),
    Column("name", "product_name 产品名称 基金名称 名称", verbatim, required=True),
    Column("class", "product_class asset_class category 产品类别 类别", verbatim, required=True),
    Column("risk_level", "risk 风险等级", graded("R"), required=True),
    Column("sector", "industry 行业 板块", verbatim),
    Column("lockup_months", "lockup 锁定期 封闭期", values.months),
)

_schema = ProductSchema()


def _product(row: dict[str, Any]) -> Product:
    return Product(take_id(row, "code"), **_schema.load(row))


def load(source: Source, report: Report) -> None:
    first: dict[str, Product] = {}
    for where, product in TABLE.rows(source, report, _product):
        if first.setdefault(product.code, product) == product:
            report.add(1, catalogue.put(COMMAND_LINE_ADMIN, product))
        else:
            report.refuse(where, "code: An earlier row has it, with other values.")


FORMAT = Format.of_table("products", TABLE, load, rank=13)
