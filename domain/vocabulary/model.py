"""The vocabulary file, parsed and checked."""

import re
import tomllib
from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PositiveInt, ValidationError, model_validator

from domain.errors import Invalid
from domain.text import normalize

NOTE = "note:"
MAX_TEXT = 200

Words = list[Annotated[str, Field(min_length=1), AfterValidator(normalize)]]
Name = Annotated[str, Field(pattern=r"^[a-z0-9_]{1,40}$")]


def any_of(words: Iterable[str]) -> re.Pattern[str]:
    """A pattern for any of `words`, longest first. English words match whole, or with a plural ending."""

    def one(word: str) -> str:
        before = "(?<![a-z])" if word[0].isascii() and word[0].isalpha() else ""
        after = "(?:e?s)?(?![a-z])" if word[-1].isascii() and word[-1].isalpha() else ""
        return before + re.escape(word) + after

    return re.compile("|".join(one(word) for word in sorted(set(words), key=lambda w: (-len(w), w))) or "(?!)")


class Entry(BaseModel):
    """One key, or one family of keys when it has `parts`."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    about: str
    type: Literal["choice", "stance", "goal", "months", "percent", "count", "amount", "text"]
    signals: Words = []
    asked_by: Words = []
    unless: Words = []
    values: dict[Name, Words] = {}
    parts: dict[Name, Words] = {}
    profile: Annotated[str, Field(pattern=r"^[a-z0-9_]+(\.[a-z0-9_]+)?$")] | None = None
    lifetime_days: PositiveInt | None = None
    event_fields: list[str] = []  # The fields of business events and tool results that feed this key.

    @model_validator(mode="after")
    def _has_its_words(self) -> Self:
        needed = {"choice": "values", "stance": "parts"}.get(self.type, "signals")
        if not getattr(self, needed):
            raise ValueError(f"a key of type {self.type} needs `{needed}`")
        return self

    @property
    def words(self) -> list[str]:
        return [*self.signals, *(word for group in (*self.values.values(), *self.parts.values()) for word in group)]

    @property
    def expects(self) -> str:
        """The values that it takes, in words."""
        number = {"months": "a number of months", "percent": "a number from 0 to 100", "count": "a whole number"}
        others = {"goal": "true or false", "amount": "an amount above 0", "text": f"up to {MAX_TEXT} characters"}
        names = ["like", "avoid"] if self.type == "stance" else list(self.values)
        return " or ".join(filter(None, [(number | others).get(self.type), ", ".join(names)]))

    def takes(self, value: Any) -> bool:
        if isinstance(value, bool):
            return self.type == "goal"
        if isinstance(value, str):
            if self.type == "text":
                return 0 < len(value.strip()) <= MAX_TEXT
            return value in (("like", "avoid") if self.type == "stance" else self.values)
        if not isinstance(value, int | float):
            return False
        return {
            "months": 0 < value <= 1200,
            "percent": 0 <= value <= 100,
            "count": 0 <= value <= 1000 and value == int(value),
            "amount": 0 < value < 1e15,
        }.get(self.type, False)


class Vocabulary(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    notes_from_model: bool = False
    keys: dict[Annotated[str, Field(pattern=r"^[a-z0-9_]+(:[a-z0-9_]+)+$", max_length=80)], Entry] = Field(min_length=1)

    @model_validator(mode="after")
    def _fields_are_distinct(self) -> Self:
        paths = sorted(entry.profile + "." for entry in self.keys.values() if entry.profile)
        if any(later.startswith(earlier) for earlier, later in zip(paths, paths[1:], strict=False)):  # noqa: RUF007
            raise ValueError("two keys fill the same profile field")
        if any(key.startswith(NOTE) for key in self.keys):
            raise ValueError(f"keys that start with `{NOTE}` are free text, and are not declared")
        return self

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """Every key that a memory may have, with parts spelled out."""
        spelled = {f"{key}:{part}": entry for key, entry in self.keys.items() for part in entry.parts}
        return spelled | {key: entry for key, entry in self.keys.items() if not entry.parts}

    @cached_property
    def _signal(self) -> re.Pattern[str]:
        return any_of(word for entry in self.keys.values() for word in (*entry.words, *entry.asked_by))

    def signalled_by(self, text: str) -> bool:
        return self._signal.search(normalize(text)) is not None

    def profile_path(self, key: str) -> list[str] | None:
        entry = self.entries.get(key)
        if entry is None or entry.profile is None:
            return None
        return [*entry.profile.split("."), *([key.rpartition(":")[2]] if entry.parts else [])]

    def check(self, key: str, value: Any) -> None:
        if key.startswith(NOTE) and len(key) > len(NOTE):
            if not isinstance(value, str) or not value.strip():
                raise Invalid("value", "A note's value is text.")
        elif key not in self.entries:
            raise Invalid("key", f"Not in the vocabulary. Use one of its keys, or {NOTE}<name> for free text.")
        elif not self.entries[key].takes(value):
            raise Invalid("value", f"This key takes {self.entries[key].expects}.")


def parse(source: str) -> Vocabulary:
    try:
        return Vocabulary.model_validate(tomllib.loads(source))
    except tomllib.TOMLDecodeError as error:
        raise Invalid("vocabulary", f"Not TOML: {error}.") from error
    except ValidationError as error:
        first = error.errors()[0]
        raise Invalid(".".join(map(str, ("vocabulary", *first["loc"]))), first["msg"]) from error
