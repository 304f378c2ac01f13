"""The replies of Mem0's API, for the OpenAPI document. The views write them without these schemas."""

from typing import Any

from marshmallow import Schema, fields

from api.fields import Time


def documented(schema: type[Schema] | Schema) -> dict[str, Any]:
    return {"responses": {200: {"description": "OK", "content": {"application/json": {"schema": schema}}}}}


class Mem0PingSchema(Schema):
    status = fields.String()
    org_id = fields.String()
    project_id = fields.String()
    user_email = fields.String()


class Mem0MemorySchema(Schema):
    id = fields.String()
    memory = fields.String()
    user_id = fields.String(allow_none=True)
    agent_id = fields.String(allow_none=True)
    app_id = fields.String(allow_none=True)
    run_id = fields.String(allow_none=True)
    role = fields.String(allow_none=True)
    metadata = fields.Dict()
    categories = fields.List(fields.String())
    created_at = Time()
    updated_at = Time()
    expiration_date = fields.Date(allow_none=True)
    superseded = fields.Boolean()
    score = fields.Float(allow_none=True, metadata={"description": "In a search."})
    event = fields.String(metadata={"description": "What a write did to it."})


class Mem0MemoriesSchema(Schema):
    results = fields.List(fields.Nested(Mem0MemorySchema))


class Mem0AddedSchema(Mem0MemoriesSchema):
    status = fields.String()
    receipt = fields.String()
    event_id = fields.String()


class Mem0FoundSchema(Mem0MemoriesSchema):
    degraded = fields.List(fields.String())


class Mem0ListedSchema(Mem0MemoriesSchema):
    count = fields.Integer()
    next = fields.String(allow_none=True)
    previous = fields.String(allow_none=True)


class Mem0VersionSchema(Schema):
    id = fields.String()
    memory_id = fields.String()
    user_id = fields.String(allow_none=True)
    event = fields.String()
    old_memory = fields.String(allow_none=True)
    new_memory = fields.String()
    created_at = Time()
    updated_at = Time()


class Mem0DoneSchema(Schema):
    message = fields.String()


class Mem0UpdatedSchema(Mem0MemorySchema, Mem0DoneSchema):
    text = fields.String()
    receipt = fields.String()


class Mem0DeletedSchema(Mem0DoneSchema):
    receipts = fields.List(fields.String())


class Mem0EntitySchema(Schema):
    id = fields.String()
    name = fields.String()
    type = fields.String()
    total_memories = fields.Integer()
    created_at = Time()
    updated_at = Time()


class Mem0EntitiesSchema(Mem0ListedSchema):
    results = fields.List(fields.Nested(Mem0EntitySchema))
