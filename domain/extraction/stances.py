"""Liking and avoiding: which verb of a clause governs which of the things that it names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from domain.extraction import grammar
from domain.extraction.grammar import pattern
from domain.vocabulary.model import Entry, Vocabulary

MAX_THINGS = 16  # In one clause. Each is checked against the whole clause.
_MAY_FOLLOW = ("filler", "negation", "like", "avoid", "deal", "link", "aspect")


@dataclass(frozen=True)
class Verdict:
    start: int
    end: int
    stance: str | None  # None where a dislike is only denied: "I don't hate it".
    plain: bool


def verdicts(text: str) -> list[Verdict]:
    """The words of liking and avoiding in a clause, each with the negations before it applied."""
    avoided = list(pattern("avoid").finditer(text))
    rest = pattern("avoid").sub(lambda word: "\0" * len(word[0]), text)
    found, position = [], 0
    for word in sorted(
        [*avoided, *pattern("like").finditer(rest), *pattern("deal").finditer(rest)], key=re.Match.start
    ):
        if word.start() < position:
            continue
        count = grammar.negations(text[position : word.start()])
        if word in avoided:
            found.append(Verdict(*word.span(), None if count else "avoid", plain=True))
        elif word.re is pattern("like"):
            found.append(Verdict(*word.span(), "avoid" if count % 2 else "like", plain=count < 2))
        elif count == 1 and not grammar.has("unable", text[: word.end() + 2]):
            found.append(Verdict(*word.span(), "avoid", plain=True))
        else:
            continue
        position = word.end()
    return found


def named_in(vocabulary: Vocabulary, entry: Entry, text: str) -> Iterator[re.Match[str]]:
    """What the clause names, leaving out the "stocks" of "tech stocks" and the "gold" of "gold earrings"."""
    signals, before = entry.patterns.signals, None
    for thing in vocabulary.any_part.finditer(text):
        is_head = (
            before is not None and text[before : thing.start()] in ("", " ", "类", "类的") and signals.match(thing[0])
        )
        before = thing.end()
        after = text[before:].lstrip()
        if is_head or pattern("other_head").match(after):
            continue
        follows = (signals, vocabulary.any_part, *map(pattern, _MAY_FOLLOW))
        if not after[:1].isalpha() or any(each.match(after) for each in follows):
            yield thing


def _governing(found: list[Verdict], thing: re.Match[str], things_first: bool) -> Verdict | None:
    before = [verdict for verdict in found if verdict.start <= thing.start()]
    after = [verdict for verdict in found if verdict.start > thing.start()]
    return next(iter(after + before[::-1] if things_first else before[::-1] + after), None)


def _someone_else(opening: str) -> bool:
    """Whether the words before a verb give it a subject other than the speaker: "Retirees prefer", 我徒弟喜欢."""
    rest = grammar.without(opening, pattern("link"), pattern("negation"))
    if rest.isascii():
        return not grammar.has("self", rest) and grammar.surplus(rest) > 0
    return grammar.names_something(rest.rpartition("我")[2])


def _impersonal(text: str, verdict: Verdict) -> bool:
    """Whether the verdict is a remark on the market, which the customer does not give as their own view."""
    judges = any(pattern(name).fullmatch(text, verdict.start, verdict.end) for name in ("praise", "blame"))
    return judges and not grammar.has("speaker", text)


def read(vocabulary: Vocabulary, entry: Entry, text: str, in_context: bool) -> Iterator[tuple[str, str, bool]]:
    """Each part that the clause takes a stance on, the stance, and whether it is plainly put."""
    things, found = list(islice(named_in(vocabulary, entry, text), MAX_THINGS)), verdicts(text)
    known = (vocabulary.any_part, entry.patterns.signals, pattern("deal"), pattern("aspect"))
    for thing in things:
        part = next((name for name, words in entry.patterns.named.items() if words.fullmatch(thing[0])), None)
        if part is None or (entry.patterns.ambiguous.fullmatch(thing[0]) and not in_context):
            continue
        verdict = _governing(found, thing, bool(found) and things[0].start() < found[0].start)
        if verdict is None:
            if grammar.has("refusal", text[: thing.start()]) and not grammar.surplus(text, *known, pattern("refusal")):
                yield part, "avoid", False
            continue
        between = text[min(verdict.end, thing.end()) : max(verdict.start, thing.start())]
        opening = grammar.without(text[: verdict.start], *known, pattern("such_as"))
        if _someone_else(opening) or _impersonal(text, verdict):
            continue
        if verdict.end <= thing.start() and grammar.negations(between):
            continue
        if pattern("deal").fullmatch(text, verdict.start, verdict.end):
            slack = 0.5  # "Don't want to sell gold".
        else:
            between = grammar.without(between.strip(), pattern("such_as"), pattern("modifier"))
            slack = 0.5 if between.isascii() else 1
        if verdict.stance and grammar.surplus(between, *known, pattern("negation"), pattern("link")) <= slack:
            yield part, verdict.stance, verdict.plain
