"""The parts of a message that each get a vector, so that it is found by any of them, its end included."""

import re
import string

from domain.text import has_han

# In characters. The longest fit the embedder's window.
LONGEST, LONGEST_HAN = 450, 200
SHORTEST = 45

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_PUNCTUATION = string.punctuation.translate(str.maketrans("", "", "$%")) + "“”‘’…–—"
# The embedder's time goes by tokens. These and the punctuation are a third of them, and search is as good without.
_FILLER = frozenset(
    re.findall(
        r"\w+", "a am an and are be been for hey is it its just of oh really so that the this to very was were wow yeah"
    )
)
_CLITIC = re.compile(r"['’](?:s|m|ve|ll|re|d)$")


def _evenly(text: str, longest: int) -> list[str]:
    count = -(-len(text) // longest)
    return [text[len(text) * i // count : len(text) * (i + 1) // count] for i in range(count)]


def _sentences(text: str) -> list[str]:
    """A short one joins the next. A long message has longer parts, or it would need hundreds of vectors."""
    shortest = min(max(SHORTEST, len(text) // 25), LONGEST * 2 // 3)
    parts: list[str] = []
    for sentence in _SENTENCE_END.split(text.strip()):
        if parts and len(parts[-1]) < shortest:
            parts[-1] += f" {sentence}"
        else:
            parts.append(sentence)
    return parts


def _gist(sentence: str) -> str:
    words = (_CLITIC.sub("", word.strip(_PUNCTUATION)) for word in sentence.split())
    return " ".join(word for word in words if word and word.lower() not in _FILLER)


def passages(text: str) -> list[str]:
    if has_han(text):
        return _evenly(text, LONGEST_HAN)
    gists = [part for sentence in _sentences(text) for part in _evenly(_gist(sentence), LONGEST)]
    return gists or _evenly(text, LONGEST)
