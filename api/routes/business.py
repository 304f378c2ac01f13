import re
from typing import Any

from marshmallow import Schema, ValidationError, fields, pre_load, validate, validates_schema

from api.auth import caller
from api.blueprint import IDEMPOTENT, C, Routes
from api.fields import AcceptedSchema, PageQuery, Time, not_in_future, one_of, page_of, ref, text
from domain.business import catalogue, events, reads, rules
from storage.ledger.business import Product
from storage.ledger.paging import Page, Window

routes = Routes("business", "Products, assessments, suitability checks, trades and holdings")

TYPES = tuple(events.RECORDERS)
REQUIRED = {"assessment": ["investor_type"], "suitability": ["product"], "trade": ["product", "side", "amount"]}
OPTIONAL = {"assessment": ["expires_at", "horizon_months", "max_loss"]}
COMMON = ["type", "id", "occurred_at"]


class NewEventSchema(Schema):
    type = one_of(TYPES, required=True)
    id = ref(allow_none=True)
    occurred_at = Time(allow_none=True, validate=not_in_future)
    investor_type = one_of(rules.INVESTOR_TYPES)
    expires_at = Time(allow_none=True)
    horizon_months = fields.Integer(strict=True, allow_none=True, validate=validate.Range(1, 1200))
    max_loss = fields.Float(allow_none=True, validate=validate.Range(0, 100), metadata={"description": "Per cent."})
    product = ref()
    side = one_of(rules.SIDES)
    amount = fields.Decimal(4, validate=validate.Range(0, 10**15, min_inclusive=False))

    @validates_schema
    def _fits_its_type(self, data: dict[str, Any], **_: Any) -> None:
        type = data["type"]
        wrong = {name: ["Missing data for required field."] for name in REQUIRED[type] if name not in data}
        foreign = data.keys() - {*COMMON, *REQUIRED[type], *OPTIONAL.get(type, ())}
        if wrong := wrong | {name: [f"Not a field of type {type}."] for name in sorted(foreign)}:
            raise ValidationError(wrong)


class EventAcceptedSchema(AcceptedSchema):
    id = fields.String()
    stored = fields.Boolean(metadata={"description": "False when an event with this id was already there."})
    verdict = fields.String(metadata={"description": "Of a suitability check: `suitable`, or the reason why not."})


class EventSchema(Schema):
    id = fields.String(attribute="ref")
    occurred_at = Time()
    investor_type = fields.String()
    expires_at = Time()
    horizon_months = fields.Integer(allow_none=True)
    max_loss = fields.Float(allow_none=True)
    product = fields.String()
    verdict = fields.String()
    side = fields.String()
    amount = fields.Float()


class EventQuery(PageQuery):
    type = one_of(TYPES, required=True)


class ProductSchema(Schema):
    code = fields.String(dump_only=True)
    name = text(200, required=True)
    product_class = text(64, required=True, data_key="class")
    risk_level = one_of(rules.RISK_LEVELS, required=True)
    sector = text(64, allow_none=True)
    lockup_months = fields.Integer(strict=True, validate=validate.Range(0, 1200))
    withdrawn = fields.Boolean(dump_only=True)

    @pre_load
    def _plain_spellings(self, data: Any, **_: Any) -> Any:
        """`Index fund` is the vocabulary's `index_fund`, and risk level 3 is R3."""
        if not isinstance(data, dict):
            return data
        words = {name: data[name] for name in ("class", "sector") if isinstance(data.get(name), str)}
        plain = data | {name: re.sub(r"[\s-]+", "_", word.strip().lower()) for name, word in words.items()}
        return plain | ({"risk_level": f"R{level}"} if type(level := data.get("risk_level")) is int else {})


class HoldingSchema(Schema):
    product = fields.String()
    amount = fields.Float()
    last_traded_at = Time()
    listing = fields.Nested(ProductSchema, allow_none=True)


@routes.post(f"{C}/events")
@routes.doc(**IDEMPOTENT)
@routes.body(NewEventSchema)
@routes.response(202, EventAcceptedSchema)
def post_event(customer: str, **event: Any) -> object:
    """Record an assessment, a suitability check or a trade."""
    return events.post(caller(), customer, **event)


@routes.get(f"{C}/events")
@routes.query(EventQuery)
@routes.response(200, page_of(EventSchema))
def list_events(customer: str, **query: Any) -> object:
    """List a customer's events of one type, newest first."""
    return reads.events(caller(), customer, **query)


@routes.get(f"{C}/holdings")
@routes.response(200, page_of(HoldingSchema))
def list_holdings(customer: str) -> object:
    """List what a customer holds, largest first."""
    return Page(reads.holdings(caller(), customer), None)


@routes.put("/products/<code>")
@routes.body(ProductSchema)
@routes.response(200, ProductSchema)
def put_product(code: str, **body: Any) -> object:
    """Add a product to the catalogue, or replace it."""
    catalogue.put(caller(), Product(code, **body))
    return catalogue.get(caller(), code)


@routes.post("/products/<code>/withdraw")
@routes.response(200, ProductSchema)
def withdraw_product(code: str) -> object:
    """Take a product off offer. Its holdings and trades go on as before."""
    return catalogue.set_withdrawn(caller(), code, withdrawn=True)


@routes.post("/products/<code>/reinstate")
@routes.response(200, ProductSchema)
def reinstate_product(code: str) -> object:
    """Put a withdrawn product on offer again."""
    return catalogue.set_withdrawn(caller(), code, withdrawn=False)


@routes.get("/products/<code>")
@routes.response(200, ProductSchema)
def read_product(code: str) -> object:
    """Read a product."""
    return catalogue.get(caller(), code)


@routes.get("/products")
@routes.query(PageQuery)
@routes.response(200, page_of(ProductSchema))
def list_products(window: Window) -> object:
    """List the catalogue."""
    return catalogue.listed(caller(), window)
