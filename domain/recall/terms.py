"""The keywords of a text, as 32-bit hashes: English stems, and Chinese characters alone and in pairs."""

import re
import threading
import zlib

import numpy as np
import Stemmer
from numpy.typing import NDArray

from domain.text import HAN, normalize

Terms = NDArray[np.uint32]

_WORD = re.compile(rf"[^\W_{HAN}]+")
_HAN_RUN = re.compile(f"[{HAN}]+")
_STOP = frozenset(
    re.findall(
        r"\w+",
        "a an and are as at be been but by did do does for from had has have he her his how i in is it its me my of on "
        "or s she so t that the their them they this to was we were what when where which who why will with would you",
    )
)
_stemmers = threading.local()  # A stemmer may not be shared between threads.


def terms(text: str) -> Terms:
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english")
    plain = normalize(text)
    words = _stemmers.english.stemWords([word for word in _WORD.findall(plain) if word not in _STOP])
    for run in _HAN_RUN.findall(plain):
        words += [*run, *(run[i : i + 2] for i in range(len(run) - 1))]
    return np.array([zlib.crc32(word.encode()) for word in words], "<u4")
