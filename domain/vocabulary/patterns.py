"""A vocabulary's words and phrases, as patterns for normalised text."""

import re
from collections.abc import Iterable

from domain.text import has_han

NOTHING = "(?!)"
MAX_GAPS = 3

_CLAUSE_END = r"(?![ ]?(?!and |but |so )\w)"
# A gap never hides a negation.
_HAN_GAP = "(?:特别|[^不没别]){0,10}?"
_WORD_GAP = r" (?:(?!not |never |no |\S+n't )\S+ ){0,4}?"


def _is_latin(character: str) -> bool:
    return character.isascii() and character.isalpha()


def any_of(words: Iterable[str]) -> re.Pattern[str]:
    """A pattern for any of `words`, longest first. English words match whole, or with a plural ending."""
    ordered = sorted(set(words), key=lambda word: (-len(word), word))

    def starting(latin: bool) -> str:
        chosen = [word for word in ordered if _is_latin(word[0]) == latin]
        initials = re.escape("".join(sorted({word[0] for word in chosen})))
        spelled = (re.escape(word) + ("(?:e?s)?(?![a-z])" if _is_latin(word[-1]) else "") for word in chosen)
        return f"(?=[{initials}])(?:{'|'.join(spelled)})" if chosen else NOTHING

    return re.compile(f"(?<![a-z]){starting(True)}|{starting(False)}")


def either_language(chinese: Iterable[str], english: Iterable[str]) -> re.Pattern[str]:
    """Join regular expressions so that each is tried only where its language could start, and English ends whole."""
    zh, en = "|".join(chinese) or NOTHING, "|".join(english) or NOTHING
    return re.compile(rf"(?=[^\x00-/:-\x7f])(?:{zh})|(?<![a-z'])(?=[!-~])(?:{en})(?!'?[a-z])")


def _expression(phrase: str) -> str:
    marks = {"(": "(?:", ")": ")", "?": "?", "|": "|", "$": _CLAUSE_END, " * ": _WORD_GAP, "*": _HAN_GAP}
    return "".join(marks.get(piece) or re.escape(piece) for piece in re.split(r"( \* |[()|*$?])", phrase))


def checked_phrase(phrase: str) -> str:
    if phrase.count("*") > MAX_GAPS:
        raise ValueError(f"a phrase has at most {MAX_GAPS} gaps")
    try:
        empty = re.fullmatch(_expression(phrase), "")
    except re.error as error:
        raise ValueError("a phrase's brackets must pair up") from error
    if empty:
        raise ValueError("a phrase needs a word that is not optional")
    return phrase


def any_phrase(phrases: Iterable[str]) -> re.Pattern[str]:
    """A pattern for phrases with `(this|that)`, `(optional)?`, `*` for a few words, and `$` for a clause's end."""
    listed = list(phrases)
    return either_language(
        (_expression(phrase) for phrase in listed if has_han(phrase)),
        (_expression(phrase) for phrase in listed if not has_han(phrase)),
    )
