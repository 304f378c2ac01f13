import orjson
from flask import Response
from marshmallow import Schema, fields, validate

from api.auth import caller
from api.blueprint import IDEMPOTENT, C, Routes
from api.fields import AcceptedSchema, Time, one_of, ref
from domain.forgetting import portability, requests

routes = Routes("forgetting", "Forgetting, and a customer's own copy")


class ModeSchema(Schema):
    mode = one_of(requests.MODES, metadata={"description": "`invalidate` ends all use but keeps the rows."})


class ErasureSchema(Schema):
    mode = one_of(requests.MODES, required=True)


class ExportSchema(Schema):
    format = one_of((portability.FORMAT,), required=True)
    version = fields.Integer(required=True, validate=validate.Equal(portability.VERSION))
    customer_id = ref(required=True)
    exported_at = Time(required=True)
    tables = fields.Dict(fields.String(), fields.List(fields.Dict()), required=True)
    subjects = fields.Dict(load_default=dict)


@routes.delete(f"{C}/memories/<id:memory>")
@routes.doc(**IDEMPOTENT)
@routes.query(ModeSchema)
@routes.body(ModeSchema)
@routes.response(202, AcceptedSchema)
def forget_memory(customer: str, memory: int, mode: str = "delete") -> object:
    """Forget a memory, with every version of its key and the words behind them."""
    return requests.forget(caller(), customer, [memory], mode)


@routes.post(f"{C}/erasure")
@routes.doc(**IDEMPOTENT)
@routes.body(ErasureSchema)
@routes.response(202, AcceptedSchema)
def erase_customer(customer: str, mode: str) -> object:
    """Forget a whole customer. The receipt is kept for good, and its steps name each store's result."""
    return requests.erase(caller(), customer, mode)


@routes.get(f"{C}/export")
@routes.response(200, ExportSchema)
def export_customer(customer: str) -> object:
    """Download all that is held on a customer, in the form that `keepbook import` takes back."""
    headers = {"Content-Disposition": 'attachment; filename="keepbook-export.json"', "Cache-Control": "no-store"}
    return Response(orjson.dumps(portability.export(caller(), customer)), mimetype="application/json", headers=headers)
