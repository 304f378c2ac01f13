"""The vocabulary file, parsed and checked."""

import re
import tomllib
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PositiveInt, ValidationError, model_validator

from domain.errors import Invalid
from domain.text import contracted, normalize
from domain.vocabulary.patterns import any_of, any_phrase, checked_phrase

NOTE = "note:"
MAX_TEXT = 200

Word = Annotated[str, Field(pattern=r"\S", max_length=500), AfterValidator(normalize), AfterValidator(contracted)]
Words = list[Word]
Phrases = list[Annotated[Word, AfterValidator(checked_phrase)]]
Name = Annotated[str, Field(pattern=r"^[a-z0-9_]{1,40}$")]


@dataclass(frozen=True)
class Patterns:
    """An entry's words and phrases, compiled."""

    signals: re.Pattern[str]
    cues: re.Pattern[str]
    asked_by: re.Pattern[str]
    unless: re.Pattern[str]
    ambiguous: re.Pattern[str]
    known: re.Pattern[str]
    named: dict[str, re.Pattern[str]]  # Values or parts.
    phrases: dict[str, re.Pattern[str]]
    implied: dict[str, re.Pattern[str]]
    mention: re.Pattern[str]  # Anything without which the entry cannot be stated.


class Entry(BaseModel):
    """One key, or one family of keys when it has `parts`."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    about: str
    type: Literal["choice", "stance", "goal", "months", "percent", "count", "amount", "text"]
    signals: Words = []
    cues: Phrases = []
    asked_by: Phrases = []
    unless: Phrases = []
    values: dict[Name, Words] = {}
    parts: dict[Name, Words] = {}
    phrases: dict[Name, Phrases] = {}
    implied: dict[Name, Phrases] = {}
    opposites: dict[Name, Name] = {}
    ambiguous: Words = []
    known: Words = []
    describes: bool = False
    lasting: bool = False
    profile: Annotated[str, Field(pattern=r"^[a-z0-9_]+(\.[a-z0-9_]+)?$")] | None = None
    lifetime_days: PositiveInt | None = None
    event_fields: list[str] = []  # The fields of business events and tool results that feed this key.

    @model_validator(mode="after")
    def _has_its_words(self) -> Self:
        needed = {"choice": "values", "stance": "parts"}.get(self.type, "signals")
        if not getattr(self, needed):
            raise ValueError(f"a key of type {self.type} needs `{needed}`")
        for name in (*self.phrases, *self.implied, *self.opposites, *self.opposites.values()):
            if not self.takes(self.value_named(name)):
                raise ValueError(f"`{name}` is not a value of this key, which takes {self.expects}")
        return self

    def value_named(self, name: str) -> bool | int | str:
        """The value that a TOML key stands for."""
        if name in self.values:
            return name
        return int(name) if name.isdigit() else {"true": True, "false": False}.get(name, name)

    @cached_property
    def patterns(self) -> Patterns:
        named = self.values | self.parts
        stated = [phrase for group in (*self.phrases.values(), *self.implied.values()) for phrase in group]
        words = [word for group in named.values() for word in group]
        if self.type not in ("choice", "stance"):
            words += [*self.signals, *self.known]
        if self.type != "choice":
            stated += self.cues
        return Patterns(
            signals=any_of(self.signals),
            cues=any_phrase(self.cues),
            asked_by=any_phrase(self.asked_by),
            unless=any_phrase(self.unless),
            ambiguous=any_of(self.ambiguous),
            known=any_of(self.known),
            named={name: any_of(group) for name, group in named.items()},
            phrases={name: any_phrase(group) for name, group in self.phrases.items()},
            implied={name: any_phrase(group) for name, group in self.implied.items()},
            mention=re.compile(f"{any_of(words).pattern}|{any_phrase(stated).pattern}"),
        )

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
    def any_part(self) -> re.Pattern[str]:
        return any_of(word for entry in self.keys.values() for group in entry.parts.values() for word in group)

    def signalled_by(self, text: str) -> bool:
        plain = contracted(normalize(text))
        patterns = (entry.patterns for entry in self.keys.values())
        return any(p.mention.search(plain) or p.signals.search(plain) or p.asked_by.search(plain) for p in patterns)

    def keys_fed_by(self, field: str, value: Any) -> list[str]:
        """The keys that take this field of a business event or of a tool's result."""
        return [key for key, entry in self.entries.items() if field in entry.event_fields and entry.takes(value)]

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
