"""What ranking reads in a query."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from domain.recall.periods import Period, find_periods
from domain.recall.terms import Terms, terms
from domain.text import normalize
from storage.models.embedder import Lexicon, Vector

_ASKS_WHEN = re.compile(
    r"\b(when|how long|(which|what) (year|month|day|date))\b|什么时候|何时|哪一?[天年]|几[月号]|多久"
)


@dataclass(frozen=True)
class Query:
    text: str  # Normalized.
    terms: Terms
    periods: list[Period]
    asks_when: bool
    embedding: Callable[[], Vector | None]  # Waits for the embedder, so it is best left until last.
    lexicon: Lexicon | None
    speakers: Sequence[str] = ()  # In the order in which the query names them.

    @property
    def vector(self) -> Vector | None:
        return self.embedding()

    @property
    def vector_size(self) -> int:
        """0 with the embedder down."""
        if self.lexicon is not None:
            return self.lexicon.size
        return 0 if self.vector is None else len(self.vector)


def _mention(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z0-9]){re.escape(normalize(name))}(?![a-z0-9])")


def read_query(text: str, today: date, vector: Vector | None, lexicon: Lexicon | None) -> Query:
    plain = normalize(text)
    periods, asks_when = find_periods(plain, today), bool(_ASKS_WHEN.search(plain))
    return Query(plain, terms(plain, lexicon), periods, asks_when, lambda: vector, lexicon)


def among(query: Query, names: Iterable[str | None]) -> Query:
    """The query with the speakers that it names. Their names say who spoke, so they are no keywords."""
    mentions = {name: _mention(name) for name in names if name and name.strip() and normalize(name) in query.text}
    places = {name: found.start() for name, mention in mentions.items() if (found := mention.search(query.text))}
    if not places:
        return query
    topic = query.text
    for name in places:
        topic = mentions[name].sub(" ", topic)
    own = terms(topic, query.lexicon)
    return replace(query, terms=own if len(own) else query.terms, speakers=sorted(places, key=places.__getitem__))


def warm_up() -> None:
    """Load the script converter, the reader of numerals and the date patterns."""
    read_query("三月 in March", date.min, None, None)
