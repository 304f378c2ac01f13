from typing import Any

from flask import request
from marshmallow import Schema, fields
from werkzeug.datastructures import ETags

from api.auth import caller
from api.blueprint import Routes
from api.fields import PageQuery, Time, page_of
from api.json_values import at_most
from api.versions import IF_MATCH
from domain.facts import exact
from domain.facts.exact import Entity
from storage.ledger.exact_facts import Fact

routes = Routes("facts", "Exact facts on any entity, changed by compare-and-set")

ENTITY = "/facts/<type>/<id>"
MAX_BYTES = 64 << 10


class ValueSchema(Schema):
    value = fields.Raw(required=True, allow_none=True, validate=at_most(MAX_BYTES))


class FactSchema(Schema):
    value = fields.Raw(allow_none=True)
    version = fields.Integer()


class AttributeSchema(FactSchema):
    attribute = fields.String()
    updated_at = Time()


def _expected() -> ETags | None:
    return request.if_match if "If-Match" in request.headers else None


def _tagged(fact: Fact) -> object:
    return fact, 200, {"ETag": f'"{fact.version}"'}


@routes.get(ENTITY)
@routes.query(PageQuery)
@routes.response(200, page_of(AttributeSchema))
def list_facts(type: str, id: str, **query: Any) -> object:
    """List an entity's facts."""
    return exact.listed(caller(), Entity(type, id), **query)


@routes.get(f"{ENTITY}/<attribute>")
@routes.response(200, FactSchema)
def read_fact(type: str, id: str, attribute: str) -> object:
    """Read a fact. Its version is also the ETag."""
    return _tagged(exact.get(caller(), Entity(type, id), attribute))


@routes.put(f"{ENTITY}/<attribute>")
@routes.doc(**IF_MATCH)
@routes.body(ValueSchema)
@routes.response(200, FactSchema)
def write_fact(type: str, id: str, attribute: str, value: Any) -> object:
    """Write a fact. The first write needs no header; a later one names the version that it replaces, or gets 412."""
    return _tagged(exact.put(caller(), Entity(type, id), attribute, value, _expected()))


@routes.delete(f"{ENTITY}/<attribute>")
@routes.doc(**IF_MATCH)
@routes.response(204)
def delete_fact(type: str, id: str, attribute: str) -> None:
    """Delete a fact: with If-Match, only if it is still at that version."""
    exact.delete(caller(), Entity(type, id), attribute, _expected())
