"""The keywords of a text, as 32-bit numbers: English stems, codes, and Chinese characters alone and in pairs.

The top two bits give a term's kind, so that one sorted array holds a run of each.
"""

import re
import threading
import zlib
from collections.abc import Iterable
from enum import IntEnum

import numpy as np
import Stemmer
from numpy.typing import NDArray

from domain.text import HAN, normalize
from storage.models.embedder import Lexicon

Terms = NDArray[np.uint32]

KIND_SHIFT = 30


class Kind(IntEnum):
    WORD = 0
    CHARACTER = 1
    PIECE = 2  # One of the embedder's word pieces, by its own number.
    TRAIT = 3


class Trait(IntEnum):
    ASKS = Kind.TRAIT << KIND_SHIFT
    ENDS_ASKING = ASKS + 1
    TELLS_TIME = ASKS + 2
    FIRST_PERSON = ASKS + 3


_TRAITS = {
    Trait.ASKS: re.compile(r"\?|[吗呢]\W{0,3}$"),
    Trait.ENDS_ASKING: re.compile(r"[?吗呢]\W{0,3}(\[[^\[\]?]*\])?$"),
    Trait.TELLS_TIME: re.compile(
        r"\b(yesterday|tomorrow|tonight|ago|recently|(last|next|this) (night|summer|winter|spring|fall|fri|mon|tues?)"
        r"|[a-z]{2,6}day|(19|20)\d\d|years?|months?|week(end)?s?)\b|[今昨前明后去][天年]|[上下本]个?[周月]|\d[月号]",
        re.ASCII,
    ),
    Trait.FIRST_PERSON: re.compile(r"\b(i|my|we|our)\b|我"),
}

_WORD = re.compile(rf"[^\W_{HAN}]+")
_RUN = re.compile(r"[^\W_]+")
_HAN_RUN = re.compile(f"[{HAN}]+")
_CODE = re.compile(r"[a-z0-9]+(?:[-_./][a-z0-9]+)*")
_CODE_PART = re.compile(r"[a-z]+|[0-9]+")
_STOP = frozenset(
    re.findall(
        r"\w+",
        """a about also an and any are as at be been both but by can could did do does during for from had has have he
        her him his how i in into is it its kind likely many me might much my of on or our s she so some t than that the
        their them then there they this to type us was we were what when where which who why will with would
        you your""",
    )
)
# What a stemmer cannot undo.
_IRREGULAR = dict(
    re.findall(
        r"(\w+):(\w+)",
        """ate:eat began:begin bought:buy broke:break brought:bring built:build came:come children:child chose:choose
        drew:draw drove:drive felt:feel flew:fly found:find gave:give given:give gone:go got:get grew:grow heard:hear
        held:hold kept:keep kid:child kids:child left:leave lent:lend lost:lose made:make met:meet paid:pay ran:run
        said:say saw:see seen:see sent:send sold:sell spent:spend taken:take taught:teach thought:think told:tell
        took:take went:go withdrawn:withdraw withdrew:withdraw won:win written:write wrote:write""",
    )
)
_stemmers = threading.local()  # A stemmer may not be shared between threads.


def _hashed(kind: Kind, texts: Iterable[str]) -> list[int]:
    mark = kind << KIND_SHIFT
    return [mark | zlib.crc32(text.encode()) >> 2 for text in texts]


def _code_forms(plain: str, words: list[str]) -> list[str]:
    """ZX-2024A, zx2024a and ZX 2024 A share terms."""
    codes = (
        parts for code in _CODE.findall(plain) if not code.isalpha() and len(parts := _CODE_PART.findall(code)) > 1
    )
    forms = {form for parts in codes for form in ("".join(parts), *parts) if not form.isalpha() or len(form) > 1}
    return sorted(forms - _STOP - set(words))


def _keywords(plain: str) -> list[int]:
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english")
    words = [word for word in _WORD.findall(plain) if word not in _STOP]
    stems = _stemmers.english.stemWords([_IRREGULAR.get(word, word) for word in words + _code_forms(plain, words)])
    runs = _HAN_RUN.findall(plain)
    pairs = [run[i : i + 2] for run in runs for i in range(len(run) - 1)]
    return _hashed(Kind.WORD, stems + pairs) + _hashed(Kind.CHARACTER, "".join(runs))


def _pieces(plain: str, lexicon: Lexicon | None) -> list[int]:
    if lexicon is None:
        return []
    pieces = lexicon.pieces(" ".join(word for word in _RUN.findall(plain) if word not in _STOP))
    mark = Kind.PIECE << KIND_SHIFT
    return [mark | piece for piece in sorted(set(pieces))]


def terms(text: str, lexicon: Lexicon | None = None) -> Terms:
    plain = normalize(text)
    return np.array(_keywords(plain) + _pieces(plain, lexicon), "<u4")


def message_terms(text: str, lexicon: Lexicon | None = None) -> Terms:
    """With the traits that ranking needs of a message, whose text it never sees."""
    plain = normalize(text).strip()
    traits = [trait.value for trait, pattern in _TRAITS.items() if pattern.search(plain)]
    return np.array(_keywords(plain) + _pieces(plain, lexicon) + traits, "<u4")


def of_kind(own: Terms, kind: Kind) -> Terms:
    return own.compress(own >> KIND_SHIFT == kind.value)


def piece_numbers(own: Terms) -> Terms:
    return own & np.uint32((1 << KIND_SHIFT) - 1)
