"""The words of Chinese and English that hold for every vocabulary. They are listed in words/."""

import re
import tomllib
from functools import cache
from pathlib import Path

from domain.text import HAN, has_han
from domain.vocabulary.patterns import either_language

_UNIT = re.compile(rf"[{HAN}]|[a-z']+|\d+")


@cache
def _lists(language: str) -> dict[str, list[str]]:
    return tomllib.loads((Path(__file__).with_name("words") / f"{language}.toml").read_text("utf-8"))


def _expressions(language: str, name: str) -> list[str]:
    """A list's regular expressions, with each `{other_list}` spelled out."""

    def spelled(reference: re.Match[str]) -> str:
        return f"(?:{'|'.join(_expressions(language, reference[1]))})"

    return [re.sub(r"\{([a-z_]+)\}", spelled, expression) for expression in _lists(language)[name]]


@cache
def pattern(name: str) -> re.Pattern[str]:
    return either_language(_expressions("zh", name), _expressions("en", name))


def has(name: str, text: str) -> bool:
    return pattern(name).search(text) is not None


def without(text: str, *patterns: re.Pattern[str]) -> str:
    for each in patterns:
        text = each.sub(" ", text)
    return text


def negations(text: str) -> int:
    return len(pattern("negation").findall(without(text, pattern("false_negation"))))


def surplus(text: str, *known: re.Pattern[str]) -> float:
    """How many words the text has besides `known` ones and fillers. Two Chinese characters count as a word."""
    rest = without(text, *known, pattern("like"), pattern("false_negation"), pattern("filler"))
    return sum(0.5 if has_han(unit) else 1 for unit in _UNIT.findall(rest))


def names_something(text: str) -> bool:
    """Whether Chinese text holds a noun or a name, which could be the subject of what follows it."""
    rest = without(text, pattern("filler"), pattern("negation")).strip()
    if not has_han(rest):
        return False
    import rjieba  # Loads its dictionary.

    return any(tag[0] in "nj" for _, tag in rjieba.tag(rest))
