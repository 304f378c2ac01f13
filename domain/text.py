"""One spelling for text that people write in many."""

import re
import unicodedata
from functools import cache
from typing import Any

HAN = "\u3400-\u9fff"
_HAS_HAN = re.compile(f"[{HAN}]")


@cache
def _simplifier() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


def has_han(text: str) -> bool:
    return _HAS_HAN.search(text) is not None


def normalize(text: str) -> str:
    """Lower case, half-width, simplified characters and plain apostrophes."""
    plain = unicodedata.normalize("NFKC", text).casefold().replace("’", "'").replace("\0", " ")
    return str(_simplifier().convert(plain)) if has_han(plain) else plain


def aligned(text: str) -> str:
    """`normalize`, one character for one, so that positions still hold in the original."""
    if text.isascii():
        return text.lower()
    forms = {ord(c): form for c in set(text) if len(form := unicodedata.normalize("NFKC", c).casefold()) == 1}
    plain = text.translate(forms | {ord("’"): "'", 0: " "})
    simple = str(_simplifier().convert(plain)) if has_han(plain) else plain
    return simple if len(simple) == len(text) else plain


_CONTRACTIONS = [
    (re.compile(long), short)
    for long, short in {
        r"\s+": " ",
        r"\b(?:i am|im)\b": "i'm",
        r"\bwe are\b": "we're",
        r"\bive\b": "i've",
        r"\b(i|we) would\b": r"\1'd",
        r"\b(?:can ?not|cant)\b": "can't",
        r"\b(?:will not|wont)\b": "won't",
        r"\b(do|does|did|is|are|would|could|have)(?: not|nt)\b": r"\1n't",
        r"(?<=[a-z])-(?=[a-z])": " ",
    }.items()
]


def contracted(text: str) -> str:
    """One spelling for normalised English: "i am" and "im" become "i'm", and "low-risk" becomes "low risk"."""
    for long, short in _CONTRACTIONS:
        text = long.sub(short, text)
    return text
