from typing import Any

from marshmallow import Schema, fields

from api.auth import caller
from api.blueprint import Routes
from api.fields import PageQuery, Time, one_of, page_of, ref
from domain.access import keys, staff
from domain.access.callers import KINDS, ROLES
from storage.ledger.paging import Window

routes = Routes("access", "Keys, assignments and the audit trail")


class NewKeySchema(Schema):
    kind = one_of(KINDS, required=True)
    subject = ref(required=True)
    roles = fields.List(one_of(ROLES))
    expires_at = Time(allow_none=True)


class IssuedKeySchema(Schema):
    id = fields.Integer()
    key = fields.String()


class KeySchema(NewKeySchema):
    id = fields.Integer()
    issuer = fields.String()
    revoked_at = Time(allow_none=True)


class CallerSchema(Schema):
    kind = fields.String()
    subject = fields.String()
    roles = fields.List(fields.String())


class AuditQuery(PageQuery):
    customer = ref(load_default=None)


class AuditEntrySchema(Schema):
    id = fields.Integer()
    action = fields.String()
    actor = fields.String()
    key_id = fields.Integer(allow_none=True)
    key_issuer = fields.String(allow_none=True)
    customer_id = fields.String(attribute="customer_ref", allow_none=True)
    detail = fields.Dict()
    created_at = Time()


@routes.get("/me")
@routes.response(200, CallerSchema)
def me() -> object:
    """Say whose key or token this is."""
    return caller()


@routes.post("/keys")
@routes.body(NewKeySchema)
@routes.response(201, IssuedKeySchema)
def issue_key(**key: Any) -> object:
    """Issue a key. It is shown this once."""
    return keys.issue(caller(), **key)


@routes.get("/keys")
@routes.query(PageQuery)
@routes.response(200, page_of(KeySchema))
def list_keys(window: Window) -> object:
    """List keys, newest first."""
    return keys.listed(caller(), window)


@routes.delete("/keys/<id:key>")
@routes.response(204)
def revoke_key(key: int) -> None:
    """Revoke a key, at once."""
    keys.revoke(caller(), key)


@routes.put("/staff/<staff_id>/customers/<customer>")
@routes.response(204)
def assign(staff_id: str, customer: str) -> None:
    """Assign a customer to a member of staff."""
    staff.assign(caller(), staff_id, customer)


@routes.delete("/staff/<staff_id>/customers/<customer>")
@routes.response(204)
def withdraw(staff_id: str, customer: str) -> None:
    """Withdraw an assignment."""
    staff.withdraw(caller(), staff_id, customer)


@routes.get("/audit")
@routes.query(AuditQuery)
@routes.response(200, page_of(AuditEntrySchema))
def audit_trail(customer: str | None, window: Window) -> object:
    """Read the audit trail, newest first."""
    return staff.audit_trail(caller(), customer, window)
