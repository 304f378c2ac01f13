"""Fields and schemas that several routes share."""

import re
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any

from marshmallow import Schema, ValidationError, fields, post_load, validate

from domain.conversations.intake import MAX_CHARACTERS
from storage import clock
from storage.ledger.paging import Window
from storage.ledger.schema import REF_LENGTH
from storage.settings import settings

MAX_WAIT_SECONDS = 60
CLOCK_SKEW = timedelta(days=1)

_REF = re.compile(rf"[^\x00-\x1f\x7f\ud800-\udfff]{{1,{REF_LENGTH}}}")


def check_ref(value: str) -> None:
    if not _REF.fullmatch(value):
        raise ValidationError(f"Must be 1 to {REF_LENGTH} characters of UTF-8, without control characters.")


class _Ref(fields.String):
    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> str:
        return super()._deserialize(str(value) if type(value) is int else value, attr, data, **kwargs)


def ref(**options: Any) -> fields.String:
    """An id that the caller chose. A whole number stands for its digits, as it does in a path."""
    return _Ref(validate=check_ref, metadata={"minLength": 1, "maxLength": REF_LENGTH}, **options)


def text(longest: int, shortest: int = 1, **options: Any) -> fields.String:
    return fields.String(validate=validate.Length(shortest, longest), **options)


def _not_blank(value: str) -> None:
    if not value.strip():
        raise ValidationError("Must not be blank.")


def words(**options: Any) -> fields.String:
    """What somebody says."""
    return fields.String(validate=[validate.Length(1, MAX_CHARACTERS), _not_blank], **options)


def day(first_year: int = 1900, last_year: int = 2999, **options: Any) -> fields.Date:
    return fields.Date(validate=lambda given: validate.Range(first_year, last_year)(given.year), **options)


def one_of(choices: tuple[str, ...], **options: Any) -> fields.String:
    return fields.String(validate=validate.OneOf(choices), **options)


# A `+` that is typed into a query string arrives as a space.
_OFFSET_WITHOUT_PLUS = re.compile(r"(:\d\d(?:\.\d{1,9})?) (\d\d:?\d\d)$")


class Time(fields.DateTime):
    """ISO 8601. A time without an offset is in the firm's time zone. Replies give UTC."""

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> datetime:
        if isinstance(value, str):
            value = _OFFSET_WITHOUT_PLUS.sub(r"\1+\2", value)
        time = super()._deserialize(value, attr, data, **kwargs)
        if not 1900 <= time.year < 3000:
            raise ValidationError("Must be between the years 1900 and 2999.")
        return time if time.tzinfo else time.replace(tzinfo=settings().timezone)

    def _serialize(self, value: datetime | None, attr: Any, obj: Any, **kwargs: Any) -> str | None:
        return value.astimezone(UTC).isoformat().replace("+00:00", "Z") if value else None


def not_in_future(time: datetime) -> None:
    """What was said later wins, so a wrong date in the future would overrule everything until then."""
    if time > clock.now() + CLOCK_SKEW:
        raise ValidationError("Must be at most a day ahead.")


class Bounded(fields.List[Any]):
    """A list whose length is checked before its items are."""

    def __init__(self, item: fields.Field[Any], longest: int, **options: Any) -> None:
        self._length = validate.Length(1, longest)
        super().__init__(item, validate=self._length, **options)

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> list[Any]:
        if isinstance(value, list):
            self._length(value)
        return super()._deserialize(value, attr, data, **kwargs)


class PageQuery(Schema):
    """Loads as `window`, beside the fields of a subclass."""

    cursor = fields.Integer(
        validate=validate.Range(0, 2**63 - 1), metadata={"description": "An earlier page's `next`."}
    )
    limit = fields.Integer(load_default=Window.limit, validate=validate.Range(1, 1000))

    @post_load
    def _window(self, data: dict[str, Any], **_: Any) -> dict[str, Any]:
        window = Window(data.pop("cursor", None), data.pop("limit"))
        return {**data, "window": window}


class WaitQuery(Schema):
    wait = fields.Float(
        load_default=0,
        validate=validate.Range(min=0),
        metadata={"description": f"Seconds to wait for the end. A reply comes after {MAX_WAIT_SECONDS} at the latest."},
    )


class AcceptedSchema(Schema):
    receipt = fields.String(required=True)


@cache
def page_of(item: type[Schema]) -> type[Schema]:
    shape: dict[str, Any] = {"items": fields.List(fields.Nested(item)), "next": fields.String(allow_none=True)}
    return type(item.__name__.removesuffix("Schema") + "PageSchema", (Schema,), shape)
