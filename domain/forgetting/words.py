"""The words behind forgotten memories: finding them in other text, and taking them out."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from domain.text import HAN, normalize
from domain.vocabulary.patterns import any_of

GAP = "[forgotten]"
# In bytes of UTF-8: three Chinese characters. "Yes" and "是的" say nothing away from their question.
SHORTEST_QUOTE = 8
_SENTENCE = re.compile(r"(?:[^。！？!?；;.\n]|\.(?=\w))+[。！？!?；;.]*")
_SECOND_PERSON = re.compile(r"[您你]|\byou")
_FILLER = re.compile("[我您你的了是在有很也都就和吗呢吧啊]")
_TERM = re.compile(rf"(?=([{HAN}]{{2}}))|([^\W_{HAN}]{{3,}}|\d+)")
_COMMON = frozenset(
    re.findall(
        r"\w+",
        "the and but for not are was has have had can will would with that this our you your don won about from "
        "like want prefer really very just please",
    )
)


def plain(text: str) -> str:
    """The words alone, in one spelling."""
    return " ".join(re.findall(r"[^\W_]+", normalize(text)))


def _terms(text: str) -> set[str]:
    found = _TERM.findall(_FILLER.sub(" ", normalize(text)))
    return {pair or word.removesuffix("s") for pair, word in found if word not in _COMMON}


class Words:
    """`quotes` are what was said, `values` the memories' free text, and `cues` the vocabulary's words for them."""

    def __init__(self, quotes: Iterable[str], values: Iterable[str] = (), cues: Iterable[str] = ()) -> None:
        said, stated = ([s for text in set(texts) for s in _SENTENCE.findall(text)] for texts in (quotes, values))
        phrases = {phrase for phrase in map(plain, said) if len(phrase.encode()) >= SHORTEST_QUOTE}
        self._phrases = any_of(
            phrases | {phrase for phrase in map(plain, stated) if len(phrase) > 1 and len(phrase.encode()) > 2}
        )
        self._cues = any_of(cues)
        self._terms = [terms for terms in map(_terms, {*said, *stated}) if terms]

    def found_in(self, text: str) -> bool:
        """Whether the text holds the words themselves, whatever the case, script or punctuation."""
        return self._phrases.search(plain(text)) is not None

    def touched_on(self, text: str) -> bool:
        """Whether the text shares any telling word with them. That is enough in a direct reply."""
        own = _terms(text)
        return self._named_in(text) or any(own & terms for terms in self._terms)

    def echoed_in(self, text: str) -> bool:
        """Whether the text repeats the words, or tells the customer the same in others."""
        if _SECOND_PERSON.search(normalize(text)) is None:
            return self.found_in(text)
        own = _terms(text)
        return self._named_in(text) or any(2 * len(own & terms) > len(terms) for terms in self._terms)

    def _named_in(self, text: str) -> bool:
        return self.found_in(text) or self._cues.search(normalize(text)) is not None

    def scrub(self, value: Any, holds: Callable[[str], bool] | None = None) -> Any:
        """Text or JSON, with a gap for each sentence that `holds` the words. By default that means echoes too."""
        test = holds or self.echoed_in
        if isinstance(value, str):
            return _SENTENCE.sub(lambda found: GAP if test(found[0].replace(GAP, " ")) else found[0], value)
        if isinstance(value, list):
            return [self.scrub(item, test) for item in value]
        if isinstance(value, dict):
            return {name: self.scrub(item, test) for name, item in value.items()}
        return value
