"""One reader for each type of key: from a clause that the customer states, to a value."""

from collections.abc import Callable, Iterator

from domain.extraction import dates
from domain.extraction.clauses import Clause
from domain.extraction.grammar import has, negations
from domain.extraction.readers.context import Context, Reading
from domain.extraction.readers.figures import amount, count, months, percent
from domain.extraction.readers.words import choice, goal, stance, text


def _phrases(context: Context, clause: Clause) -> Iterator[Reading]:
    patterns = context.entry.patterns
    for implied, group in enumerate((patterns.phrases, patterns.implied)):
        for name, phrases in group.items():
            found = phrases.search(clause.text)
            if (
                found
                and not negations(phrases.sub(" ", clause.text))
                and not has("avoid", clause.text[: found.start()])
            ):
                yield Reading(context.entry.value_named(name), plain=not implied, implied=bool(implied))


_READERS: dict[str, Callable[[Context, Clause], Iterator[Reading]]] = {
    reader.__name__: reader for reader in (choice, stance, goal, months, percent, count, amount, text)
}


def read(context: Context, clause: Clause) -> list[Reading]:
    """What one clause says about one entry. Where its phrases contradict each other, it says nothing."""
    entry = context.entry
    dated = clause.dated or dates.names_past_year(clause.text, context.today)
    if entry.patterns.unless.search(clause.text) or (dated and not entry.lasting):
        return []
    phrased = list(_phrases(context, clause))
    outright = [reading for reading in phrased if not reading.implied]
    if len({reading.value for reading in outright or phrased}) > 1:
        return []
    found = list(_READERS[entry.type](context, clause))
    if entry.type in ("choice", "goal") or not found:
        found = outright or found or phrased
    return [reading for reading in found if entry.takes(reading.value)]
