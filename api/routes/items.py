from typing import Any

from flask import Response, jsonify
from marshmallow import Schema, ValidationError, fields, validate

from api.auth import caller
from api.blueprint import IDEMPOTENT, C, Routes
from api.fields import AcceptedSchema, Time, check_ref, ref, text
from api.json_values import json_object
from domain.conversations.intake import MAX_CHARACTERS
from domain.items import store
from storage.ledger.tables.items import NAMESPACE_LENGTH

routes = Routes("items", "JSON values by namespace and key, which LangGraph's store is built on")


def _check_labels(labels: list[str]) -> None:
    if sum(len(label) + 1 for label in labels) > NAMESPACE_LENGTH or any("." in label for label in labels):
        raise ValidationError(f"Labels hold no full stop, and fewer than {NAMESPACE_LENGTH} characters in all.")
    for label in labels:
        check_ref(label)


class AddressSchema(Schema):
    namespace = fields.List(fields.String(), required=True, validate=[validate.Length(min=1), _check_labels])
    key = text(NAMESPACE_LENGTH, required=True)


class NewItemSchema(AddressSchema):
    value = json_object(256, required=True)
    text = text(MAX_CHARACTERS, shortest=0, metadata={"description": "What is searched. By default, all of `value`."})
    searchable = fields.Boolean()


class ItemSchema(AddressSchema):
    value = fields.Dict()
    created_at = Time()
    updated_at = Time()
    score = fields.Float(allow_none=True)


class PrefixSchema(Schema):
    customer_id = ref(allow_none=True)  # An application may leave it out, to span customers.
    namespace = fields.List(fields.String(), validate=_check_labels)


class ItemSearchSchema(PrefixSchema):
    query = text(MAX_CHARACTERS, shortest=0)
    filter = json_object(64)
    limit = fields.Integer(strict=True, validate=validate.Range(0, 10_000))
    offset = fields.Integer(strict=True, validate=validate.Range(0, 1_000_000))


class FoundItemsSchema(Schema):
    items = fields.List(fields.Nested(ItemSchema))
    degraded = fields.List(fields.String())


class NamespacesSchema(Schema):
    namespaces = fields.List(fields.List(fields.String()))


@routes.put(f"{C}/items")
@routes.doc(**IDEMPOTENT)
@routes.body(NewItemSchema)
@routes.response(200, AcceptedSchema)
def put_item(customer: str, **item: Any) -> object:
    """Store a value, as a note of the customer's. It can be read and found at once."""
    return store.put(caller(), customer, **item)


@routes.get(f"{C}/items")
@routes.query(AddressSchema)
@routes.response(200, ItemSchema)
def read_item(customer: str, **address: Any) -> object:
    """Read a value. Repeat `namespace` for each label."""
    return store.get(caller(), customer, **address)


@routes.delete(f"{C}/items")
@routes.query(AddressSchema)
@routes.response(202, AcceptedSchema)
def delete_item(customer: str, **address: Any) -> object:
    """Forget a value, and its earlier versions."""
    return store.delete(caller(), customer, **address)


@routes.post("/items/search")
@routes.body(ItemSearchSchema)
@routes.response(200, FoundItemsSchema)
def search_items(**search: Any) -> Response:
    """Find values under a namespace: best first for a query, and otherwise newest first."""
    found, degraded = store.search(caller(), **search)
    return jsonify(items=found, degraded=degraded)


@routes.post("/items/namespaces")
@routes.body(PrefixSchema)
@routes.response(200, NamespacesSchema)
def list_namespaces(**prefix: Any) -> object:
    """List the namespaces that start with the given labels."""
    return {"namespaces": store.namespaces(caller(), **prefix)}
