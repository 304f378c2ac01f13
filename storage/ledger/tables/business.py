"""The firm's own records. They hold nothing that a customer said, and outlast an erasure."""

from typing import Any

import sqlalchemy as sa

from storage.ledger.schema import Ref, Time, Word, column, created, owner, serial, table

Money = sa.Numeric(20, 4)

products = table(
    "products",
    serial(),
    column("code", Ref, unique=True),
    column("name", sa.String(200)),
    column("product_class", Word),
    column("risk_level", Word),
    column("sector", Word, nullable=True),
    column("lockup_months", sa.Integer),
    column("withdrawn", sa.Boolean),
    erasure="keep",
)


def _events(name: str, *parts: Any) -> sa.Table:
    return table(
        name,
        serial(),
        owner(),
        column("ref", Ref),
        column("occurred_at", Time),
        *parts,
        created(),
        # A repeated event is stored once.
        sa.UniqueConstraint("customer_id", "ref"),
        sa.Index(f"ix_{name}_time", "customer_id", "occurred_at"),
        erasure="keep",
    )


assessments = _events(
    "assessments",
    column("investor_type", Word),
    column("expires_at", Time),
    column("horizon_months", sa.Integer, nullable=True),
    column("max_loss", sa.Double, nullable=True),
)

suitability_checks = _events("suitability_checks", column("product", Ref), column("verdict", Word))

# `product` is no foreign key: a trade that happened is kept even when the catalogue lags behind it.
trades = _events(
    "trades",
    column("product", Ref),
    column("side", Word),
    column("amount", Money),
    sa.Index("ix_trades_product", "customer_id", "product"),
)

holdings = table(
    "holdings",
    owner(primary_key=True, autoincrement=False),
    column("product", Ref, primary_key=True),
    column("amount", sa.Numeric(30, 4)),
    column("last_bought_at", Time, nullable=True),
    column("last_traded_at", Time),
    column("in_graph", sa.Boolean),  # False from an erasure until the next trade, so that no rebuild draws it again.
    erasure="keep",
)
