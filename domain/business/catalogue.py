"""The firm's products."""

from dataclasses import replace

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.errors import NotFound
from storage.ledger import business
from storage.ledger.business import Product
from storage.ledger.engine import Reader, Transaction, reading, transactional
from storage.ledger.paging import Page, Window


@transactional
def put(tx: Transaction, caller: Caller, product: Product) -> bool:
    """Add or replace a product. Returns whether that changed anything. A withdrawn one stays withdrawn."""
    guard.require(tx, caller, policy.ADMINISTER)
    before = business.lock_product(tx, product.code)
    product = replace(product, withdrawn=bool(before and before.withdrawn))
    if before == product:
        return False
    business.save_product(tx, product)
    guard.record(tx, caller, "product.saved", product=product.code, risk_level=product.risk_level)
    return True


@transactional
def set_withdrawn(tx: Transaction, caller: Caller, code: str, withdrawn: bool) -> Product:
    guard.require(tx, caller, policy.ADMINISTER)
    if (before := business.lock_product(tx, code)) is None:
        raise NotFound("product")
    product = replace(before, withdrawn=withdrawn)
    if product != before:
        business.save_product(tx, product)
        guard.record(tx, caller, "product.withdrawn" if withdrawn else "product.reinstated", product=code)
    return product


@reading
def get(db: Reader, caller: Caller, code: str) -> Product:
    guard.require(db, caller, policy.SERVE)
    if (product := business.product(db, code)) is None:
        raise NotFound("product")
    return product


@reading
def listed(db: Reader, caller: Caller, window: Window) -> Page[Product]:
    guard.require(db, caller, policy.SERVE)
    return business.catalogue(db, window)
