"""Products, assessments, suitability checks, trades and holdings. `…_of` reads one customer, `…_for` several."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, fields, replace
from datetime import datetime
from decimal import Decimal
from typing import TypeVar

import sqlalchemy as sa
from sqlalchemy.dialects.mysql import insert

from storage import clock
from storage.ledger.engine import Reader, Transaction
from storage.ledger.paging import Page, Window, page
from storage.ledger.schema import select_for
from storage.ledger.tables.business import assessments, holdings, products, suitability_checks, trades


@dataclass(frozen=True, slots=True)
class Product:
    code: str
    name: str
    product_class: str  # The parts of `preference:product` in the vocabulary: bond, equity, ...
    risk_level: str  # R1 to R5
    sector: str | None = None
    lockup_months: int = 0
    withdrawn: bool = False  # No longer on offer. The entry stays, for those who hold it.


@dataclass(frozen=True, slots=True)
class Assessment:
    ref: str
    occurred_at: datetime
    investor_type: str  # C1 to C5
    expires_at: datetime
    horizon_months: int | None = None
    max_loss: float | None = None

    @property
    def expired(self) -> bool:
        return self.expires_at <= clock.now()


@dataclass(frozen=True, slots=True)
class SuitabilityCheck:
    ref: str
    occurred_at: datetime
    product: str
    verdict: str


@dataclass(frozen=True, slots=True)
class Trade:
    ref: str
    occurred_at: datetime
    product: str
    side: str  # buy or sell
    amount: Decimal


@dataclass(frozen=True, slots=True)
class Holding:
    product: str
    amount: Decimal
    last_bought_at: datetime | None
    last_traded_at: datetime
    in_graph: bool = True
    listing: Product | None = None  # None while the catalogue lacks the product.


Record = Assessment | SuitabilityCheck | Trade
R = TypeVar("R", Assessment, SuitabilityCheck, Trade)

_TABLES: dict[type, sa.Table] = {Assessment: assessments, SuitabilityCheck: suitability_checks, Trade: trades}
_PRODUCTS = select_for(Product, products)
_HELD = [field.name for field in fields(Holding) if field.name != "listing"]
_HOLDINGS = sa.select(*(holdings.c[name] for name in _HELD))


def _put(tx: Transaction, table: sa.Table, row: dict[str, object]) -> None:
    tx.execute(insert(table).values(row).on_duplicate_key_update(row))


def save_product(tx: Transaction, product: Product) -> None:
    _put(tx, products, asdict(product))


def products_by_code(db: Reader, codes: Collection[str]) -> dict[str, Product]:
    rows = db.execute(_PRODUCTS.where(products.c.code.in_(codes))) if codes else ()
    return {row.code: Product(*row) for row in rows}


def product(db: Reader, code: str) -> Product | None:
    return products_by_code(db, [code]).get(code)


def lock_product(tx: Transaction, code: str) -> Product | None:
    row = tx.execute(_PRODUCTS.where(products.c.code == code).with_for_update()).first()
    return Product(*row) if row else None


def catalogue(db: Reader, window: Window) -> Page[Product]:
    return page(db, Product, _PRODUCTS, window, products.c.id)


def add(tx: Transaction, customer_id: int, record: Record) -> int:
    return tx.execute(_TABLES[type(record)].insert(), {"customer_id": customer_id, **asdict(record)}).lastrowid


def find(db: Reader, kind: type[R], customer_id: int, ref: str) -> R | None:
    t = _TABLES[kind]
    row = db.execute(select_for(kind, t).where(t.c.customer_id == customer_id, t.c.ref == ref)).first()
    return kind(*row) if row else None


def records_of(db: Reader, kind: type[R], customer_id: int, window: Window) -> Page[R]:
    """A customer's records of one kind, newest first."""
    t = _TABLES[kind]
    query = select_for(kind, t).where(t.c.customer_id == customer_id)
    return page(db, kind, query, window, t.c.occurred_at, t.c.id, newest_first=True)


def assessments_for(db: Reader, customer_ids: Collection[int], as_of: datetime | None = None) -> dict[int, Assessment]:
    """The latest assessment of each customer who has one, expired or not. Of two at one time, the more cautious."""
    t = assessments
    query = select_for(Assessment, t).add_columns(t.c.customer_id).where(t.c.customer_id.in_(customer_ids))
    if as_of:
        query = query.where(t.c.occurred_at <= as_of)
    rows = db.execute(query.order_by(t.c.occurred_at, t.c.investor_type.desc(), t.c.ref))
    return {row[-1]: Assessment(*row[:-1]) for row in rows}


def assessment_of(db: Reader, customer_id: int, as_of: datetime | None = None) -> Assessment | None:
    return assessments_for(db, [customer_id], as_of).get(customer_id)


def trades_in(db: Reader, customer_id: int, product: str) -> list[Trade]:
    query = select_for(Trade, trades).where(trades.c.customer_id == customer_id, trades.c.product == product)
    return [Trade(*row) for row in db.execute(query)]


def holdings_for(db: Reader, customer_ids: Collection[int]) -> dict[int, list[Holding]]:
    """What each customer holds now, largest first, with the catalogue's entry for it."""
    query = _HOLDINGS.add_columns(holdings.c.customer_id).order_by(holdings.c.amount.desc(), holdings.c.product)
    rows = db.execute(query.where(holdings.c.customer_id.in_(customer_ids), holdings.c.amount > 0)).all()
    listed = products_by_code(db, {row.product for row in rows})
    found: dict[int, list[Holding]] = {id: [] for id in customer_ids}
    for row in rows:
        found[row.customer_id].append(replace(Holding(*row[:-1]), listing=listed.get(row.product)))
    return found


def holdings_of(db: Reader, customer_id: int) -> list[Holding]:
    return holdings_for(db, [customer_id])[customer_id]


def position(db: Reader, customer_id: int, product: str) -> Holding | None:
    """The customer's holding in one product, even when it is sold out."""
    row = db.execute(_HOLDINGS.where(holdings.c.customer_id == customer_id, holdings.c.product == product)).first()
    return Holding(*row) if row else None


def save_holding(tx: Transaction, customer_id: int, holding: Holding) -> None:
    _put(tx, holdings, {"customer_id": customer_id, **{name: getattr(holding, name) for name in _HELD}})


def withhold_from_graph(tx: Transaction, customer_id: int) -> None:
    tx.execute(holdings.update().where(holdings.c.customer_id == customer_id).values(in_graph=False))
