"""What Mem0's clients send. An option that Keepbook cannot honour is refused by its name."""

import ast
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import orjson
from marshmallow import Schema, ValidationError, fields, post_load, pre_load, validate, validates_schema

from api.fields import Bounded, Time, day, not_in_future, one_of, ref, text, words
from api.json_values import json_object
from domain.conversations.intake import MAX_CHARACTERS, MAX_MESSAGES, Draft
from domain.items.filters import ENTITIES
from domain.items.mem0_writes import Addition, Scope

UNSUPPORTED = "Keepbook does not support this option."
MAX_BATCH = 1000
FIELDS = ("id", "memory", *ENTITIES, "role", "metadata", "categories", "created_at", "updated_at", "expiration_date")


def _only(value: bool) -> fields.Boolean:
    """An option that is accepted where it asks for what happens anyway."""
    return fields.Boolean(validate=validate.Equal(value, error=f"Keepbook supports only {str(value).lower()}."))


def _count(most: int, **options: Any) -> fields.Integer:
    return fields.Integer(validate=validate.Range(1, most), **options)


class Moment(Time):
    """Seconds since 1970, or ISO 8601."""

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> datetime:
        if type(value) in (int, float) and 0 <= value < 1e10:
            return datetime.fromtimestamp(value, UTC)
        return super()._deserialize(value, attr, data, **kwargs)


class Mem0Schema(Schema):
    error_messages = {"unknown": UNSUPPORTED}  # noqa: RUF012

    @pre_load
    def _without_nulls(self, data: Any, **_: Any) -> Any:
        """Null means "not given", except that it clears an expiry."""
        if not hasattr(data, "items"):
            return data
        return {name: data[name] for name in data if data[name] is not None or name == "expiration_date"}


class Mem0MessageSchema(Mem0Schema):
    role = one_of(("user", "assistant", "system"), required=True)
    content = text(MAX_CHARACTERS, shortest=0, required=True)
    name = ref()


class Mem0ScopeSchema(Mem0Schema):
    user_id = ref()
    agent_id = ref()
    app_id = ref()
    run_id = ref()


class Mem0AddSchema(Mem0ScopeSchema):
    messages = Bounded(fields.Nested(Mem0MessageSchema), MAX_MESSAGES, required=True)
    filters = fields.Nested(Mem0ScopeSchema)
    metadata = json_object(64)
    infer = fields.Boolean()
    timestamp = Moment(validate=not_in_future)
    expiration_date = day(allow_none=True)
    async_mode = fields.Boolean(metadata={"description": "Either way, what is added can be found at once."})
    enable_graph = _only(False)
    immutable = _only(False)
    version = one_of(("v2", "v3"))
    output_format = one_of(("v1.1",))

    @post_load
    def _addition(self, data: dict[str, Any], **_: Any) -> dict[str, Addition]:
        inner, outer = data.get("filters", {}), {name: data[name] for name in ENTITIES if name in data}
        if clash := next((name for name in outer if inner.get(name, outer[name]) != outer[name]), None):
            raise ValidationError("Differs from the one in `filters`.", clash)
        # As in Mem0, a system prompt is no memory.
        drafts = [Draft(**m) for m in data["messages"] if m["role"] != "system" and m["content"].strip()]
        if not drafts:
            raise ValidationError("Holds no words of a user or an assistant.", "messages")
        options = {name: data[name] for name in ("metadata", "infer", "timestamp", "expiration_date") if name in data}
        return {"addition": Addition(Scope(**inner | outer), drafts, **options)}


class Mem0SelectionSchema(Mem0ScopeSchema):
    """Loads all that narrows a request as one filter, `wanted`."""

    filters = json_object(64)
    metadata = json_object(64)

    @pre_load
    def _parse_objects(self, data: Any, **_: Any) -> Any:
        """`delete_all` puts a dict's `repr` in the query string. One that cannot be read stays text, and is refused."""
        parsed = dict(data.items()) if hasattr(data, "items") else data
        for name in ("filters", "metadata"):
            if isinstance(parsed, dict) and isinstance(sent := parsed.get(name), str) and len(sent) < 8192:
                with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                    parsed[name] = orjson.loads(sent if sent.startswith('{"') else orjson.dumps(ast.literal_eval(sent)))
        return parsed

    @post_load
    def _one_filter(self, data: dict[str, Any], **_: Any) -> dict[str, Any]:
        parts = [data.pop("filters", {})]
        parts += [{name: data.pop(name)} for name in (*ENTITIES, "metadata") if name in data]
        ends = {"start_date": "gte", "end_date": "lte"}
        parts += [{"created_at": {end: data.pop(name)}} for name, end in ends.items() if name in data]
        return {**data, "wanted": {"AND": parts}}


class Mem0ReadSchema(Mem0SelectionSchema):
    latest_only = fields.Boolean(load_default=False)
    shown = fields.List(one_of((*FIELDS, "score")), data_key="fields")
    show_expired = _only(False)
    enable_graph = _only(False)
    version = one_of(("v2", "v3"))
    output_format = one_of(("v1.1",))
    top_k = _count(1000)
    limit = _count(1000)


class Mem0ListSchema(Mem0ReadSchema):
    start_date = fields.String()
    end_date = fields.String()


class Mem0PageSchema(Mem0Schema):
    page = _count(1_000_000, load_default=1)
    page_size = _count(1000)


class Mem0SearchSchema(Mem0ReadSchema):
    query = words(required=True)
    threshold = fields.Float(load_default=0, validate=validate.Range(0, 1))
    rerank = _only(False)
    keyword_search = _only(True)


class Mem0ChangeSchema(Mem0Schema):
    text = words()
    metadata = json_object(64)
    expiration_date = day(allow_none=True)

    @validates_schema
    def _changes_something(self, data: dict[str, Any], **_: Any) -> None:
        if not data.keys() - {"memory_id"}:
            raise ValidationError("Give a text, metadata or an expiration_date.", "text")


class Mem0NamedSchema(Mem0Schema):
    memory_id = ref(required=True)


class Mem0NamedChangeSchema(Mem0ChangeSchema, Mem0NamedSchema):
    pass


class Mem0BatchUpdateSchema(Mem0Schema):
    memories = Bounded(fields.Nested(Mem0NamedChangeSchema), MAX_BATCH, required=True)


class Mem0BatchDeleteSchema(Mem0Schema):
    memories = Bounded(fields.Nested(Mem0NamedSchema), MAX_BATCH, required=True)
