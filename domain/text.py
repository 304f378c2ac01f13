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
