from dataclasses import asdict
from typing import Any

from marshmallow import Schema, ValidationError, fields, post_load, validate, validates_schema

from api.auth import caller
from api.blueprint import IDEMPOTENT, C, Routes
from api.fields import PageQuery, Time, day, not_in_future, one_of, page_of, ref, text
from domain.conversations.intake import MAX_CHARACTERS
from domain.memory import direct, reads, timeline
from storage.ledger.memories import Memory

routes = Routes("memories", "What is remembered, and why")


class MemorySchema(Schema):
    id = fields.Integer()
    key = fields.String()
    value = fields.Raw()
    details = fields.Dict()
    content = fields.String()
    confidence = fields.Float()
    status = fields.String()
    version = fields.Integer()
    evidence_count = fields.Integer()
    valid_from = Time()
    valid_to = Time(allow_none=True)
    last_said_at = Time()
    expires_at = Time(allow_none=True)


class EvidenceSchema(Schema):
    source = fields.String()
    quote = fields.String()
    confidence = fields.Float()
    said_at = Time()
    message_id = fields.String(attribute="message_ref", allow_none=True)
    conversation_id = fields.String(attribute="conversation_ref", allow_none=True)


class VersionSchema(MemorySchema):
    evidence = fields.List(fields.Nested(EvidenceSchema))


class ConflictSchema(Schema):
    old_memory_id = fields.Integer()
    new_memory_id = fields.Integer()
    created_at = Time()


class AccountSchema(VersionSchema):
    history = fields.List(fields.Nested(VersionSchema))
    conflicts = fields.List(fields.Nested(ConflictSchema))


class MemoryQuery(PageQuery):
    status = one_of((*timeline.STATUSES, "all"))
    as_of = Time()


class DetailsSchema(Schema):
    amount = fields.Float(validate=validate.Range(0, 1e15))
    date = day()

    @post_load
    def _as_json(self, data: dict[str, Any], **_: Any) -> Any:
        return self.dump(data)


class NewMemorySchema(Schema):
    key = ref(required=True)
    value = fields.Raw(metadata={"description": "One that the key takes. A note may give `content` alone."})
    content = text(MAX_CHARACTERS)
    details = fields.Nested(DetailsSchema)
    confidence = fields.Float(validate=validate.Range(0, 1))
    said_at = Time(validate=not_in_future)

    @validates_schema
    def _value_is_short(self, data: dict[str, Any], **_: Any) -> None:
        if isinstance(data.get("value"), str) and len(data["value"]) > MAX_CHARACTERS:
            raise ValidationError(f"Longer than {MAX_CHARACTERS} characters.", "value")


class WrittenMemorySchema(MemorySchema):
    receipt = fields.String()


@routes.get(f"{C}/memories")
@routes.query(MemoryQuery)
@routes.response(200, page_of(MemorySchema))
def list_memories(customer: str, **query: Any) -> object:
    """List memories: the active ones, unless `status` or `as_of` says otherwise."""
    return reads.listed(caller(), customer, **query)


@routes.post(f"{C}/memories")
@routes.doc(**IDEMPOTENT)
@routes.body(NewMemorySchema)
@routes.response(201, WrittenMemorySchema)
def write_memory(customer: str, **body: Any) -> object:
    """Write a memory directly. With a customer's own key, it becomes a candidate."""
    memory, receipt = direct.write(caller(), customer, **body)
    return {**asdict(memory), "receipt": receipt}


@routes.get(f"{C}/memories/<id:memory>")
@routes.response(200, AccountSchema)
def read_memory(customer: str, memory: int) -> object:
    """Read a memory with its evidence, and every version of its key."""
    account = reads.account(caller(), customer, memory)

    def cited(version: Memory) -> dict[str, Any]:
        return {**asdict(version), "evidence": account.evidence[version.id]}

    return {**cited(account.memory), "history": list(map(cited, account.history)), "conflicts": account.conflicts}
