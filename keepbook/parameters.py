"""Arguments that are checked as the API checks them."""

from typing import Any

import click
from marshmallow import ValidationError, fields

from api.fields import Time, ref, text
from domain.conversations.intake import MAX_CHARACTERS


class Checked(click.ParamType[Any]):
    def __init__(self, name: str, field: fields.Field[Any]) -> None:
        self.name, self._field = name, field

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            value.encode()
            return self._field.deserialize(value)
        except UnicodeEncodeError:
            self.fail("Not UTF-8.", param, ctx)
        except ValidationError as error:
            self.fail(" ".join(map(str, error.messages)), param, ctx)


ID = Checked("id", ref())
TIME = Checked("time", Time())
WORDS = Checked("text", text(MAX_CHARACTERS))
