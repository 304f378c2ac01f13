"""Chinese and English. Templates are written in English, and `zh.toml` has the Chinese for each phrase and code."""

import re
import tomllib
from datetime import datetime
from decimal import Decimal
from functools import cache
from pathlib import Path

from flask import g, request

from storage.settings import settings

LANGUAGES = ("en", "zh")
COOKIE = "keepbook_language"


@cache
def chinese() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("zh.toml").read_text("utf-8"))


def current() -> str:
    if "language" not in g:
        chosen = request.cookies.get(COOKIE)
        g.language = chosen if chosen in LANGUAGES else request.accept_languages.best_match(LANGUAGES, "en")
    return str(g.language)


def _translated(section: str, key: str, english: str) -> str:
    return chinese()[section].get(key, english) if current() == "zh" else english


def phrase(english: str) -> str:
    return _translated("phrases", english, english)


def explanation(code: str, english: str) -> str:
    return _translated("explanations", code, english)


def field_error(field: str, reason: str) -> str:
    """Why a form's field was refused. `zh.toml` lists reasons by their English, with `{}` for the parts that vary."""
    if current() != "zh":
        return f"{field}: {reason}"
    name = chinese()["fields"].get(field.partition(".")[0], word(field))
    for english, translation in chinese()["reasons"].items():
        if found := re.fullmatch("(.+?)".join(map(re.escape, english.split("{}"))), reason):
            return f"{name}：{translation.format(*found.groups())}"
    return f"{name}：{reason}"


def word(code: object) -> str:
    """A fixed word such as a status. One that has no translation, from a firm's own vocabulary, shows as it is."""
    name = {True: "yes", False: "no"}[code] if isinstance(code, bool) else str(code)
    return _translated("words", name, name.replace("_", " "))


def label(key: str) -> str:
    """A memory's key or a profile's field, for people."""
    parts = key.replace(".", ":").split(":")
    text = " · ".join(word(part) for part in parts if part not in ("preference", "constraint", "profile", "family"))
    return text[:1].upper() + text[1:]


def value(held: object, key: str = "") -> str:
    if isinstance(held, dict):
        return ", ".join(value(part) for part in held.values() if part is not None)
    if isinstance(held, bool) or not isinstance(held, int | float):
        return str(held) if key.startswith("note:") else word(held)
    unit = {"horizon": " " + word("months"), "max_loss": "%"}.get(key.rpartition(":")[2], "")
    return f"{held:,}{unit}"


def quantity(number: Decimal | str | None) -> str:
    return "" if number is None else f"{Decimal(number):,.2f}"


def when(time: datetime | str | None) -> str:
    moment = datetime.fromisoformat(time) if isinstance(time, str) else time
    return f"{moment.astimezone(settings().timezone):%Y-%m-%d %H:%M}" if moment else ""
