"""The product catalogue."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from api.routes.business import ProductSchema
from domain.access.callers import COMMAND_LINE_ADMIN
from domain.business import catalogue
from domain.text import normalize
from domain.vocabulary.current import vocabulary as current_vocabulary
from domain.vocabulary.model import Vocabulary
from keepbook.importing import values
from keepbook.importing.formats import Format
from keepbook.importing.report import Report
from keepbook.importing.source import Source
from keepbook.importing.tables import Column, Table, graded, take_id, verbatim
from storage.ledger.business import Product
from storage.ledger.engine import reading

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


def _part(vocabulary: Vocabulary, key: str, word: str, unknown: set[str]) -> str:
    """债券型 and `Bonds` are both the vocabulary's `bond`, by which a holding is matched with a preference."""
    parts = vocabulary.keys[key].parts if key in vocabulary.keys else {}
    plain = normalize(word).replace("_", " ").rstrip(".。")
    forms = {plain, plain.removesuffix("s"), re.sub("[型类]?(基金)?$", "", plain)}
    found = [part for part, words in parts.items() if not forms.isdisjoint([part.replace("_", " "), *words])]
    if len(found) == 1:
        return found[0]
    unknown.add(word)
    return word


def _products(source: Source, report: Report) -> Iterator[tuple[str, Product]]:
    vocabulary, unknown = reading(current_vocabulary)(), set[str]()
    for where, product in TABLE.rows(source, report, _product):
        kind = _part(vocabulary, "preference:product", product.product_class, unknown)
        sector = product.sector and _part(vocabulary, "preference:sector", product.sector, unknown)
        yield where, replace(product, product_class=kind, sector=sector)
    if unknown:
        report.note(f"Classes and sectors that the vocabulary lacks, kept as they are: {', '.join(sorted(unknown))}")


def load(source: Source, report: Report) -> None:
    first: dict[str, Product] = {}
    for where, product in _products(source, report):
        if first.setdefault(product.code, product) == product:
            report.add(1, catalogue.put(COMMAND_LINE_ADMIN, product))
        else:
            report.refuse(where, "code: An earlier row has it, with other values.")


FORMAT = Format.of_table("products", TABLE, load, rank=13)
