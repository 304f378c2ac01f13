"""One reader for each type of key: from a clause that the customer states, to a value."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from domain.extraction import dates, grammar, quantities, stances
from domain.extraction.clauses import Clause
from domain.extraction.grammar import has, negations, pattern, surplus, without
from domain.text import has_han
from domain.vocabulary.model import Entry, Vocabulary

FIGURE = re.compile(r"[\d.]+|个?月|[年半成%万元块]|个点|\b(?:years?|months?|per ?cent|half)\b")
UNIT = re.compile(r"个月|年|%|year|month|per ?cent")
_ARTICLE = re.compile(r"(?:i'm )?an? |我?是一?[个名位]|[做搞干开卖](?=\w+的$)")
_COUNTED = re.compile(
    r"(?:(?<![\d第])(\d\d?)(?![\d岁]|[ -](?:year|month)) ?[个名位]?|\ban? |(?<=有)个)"
    r"(?:\d\d?[ -](?:year|month) old )?(?:[a-z]+ ){0,2}?(?:[^\W\d的]{2,5}的|\d\d?岁的|小|大)?$"
)


@dataclass(frozen=True)
class Context:
    vocabulary: Vocabulary
    entry: Entry
    today: date
    before: str  # The turn before.
    asked: bool  # The turn before asked for this key, or this one corrects it.
    personal: bool  # The message speaks in the first person somewhere, or gives an age.
    on_topic: bool  # The message is about the entry's subject, so ambiguous words count.


@dataclass(frozen=True)
class Reading:
    value: Any
    part: str | None = None
    plain: bool = True
    implied: bool = False  # Gives way to anything that the message says outright.
    details: dict[str, Any] = field(default_factory=dict)


def _signalled(entry: Entry, text: str) -> bool:
    return bool(entry.patterns.cues.search(text) or entry.patterns.signals.search(text))


def _denied(entry: Entry, text: str) -> bool:
    """Whether the clause is negated, outside any cue that has a negation of its own."""
    return negations(without(text, entry.patterns.cues, pattern("bound"))) > 0


def _answers(context: Context, clause: Clause, *known: re.Pattern[str]) -> bool:
    if has("excess", clause.text):
        return False
    return context.asked and surplus(clause.digits, *known, FIGURE, pattern("correction"), pattern("bound")) <= 1


def _with_unit(context: Context, clause: Clause) -> str:
    """Give a bare figure ("make it five") the unit of what it answers or corrects."""
    figures = re.findall(r"\d+(?:\.\d+)?", clause.digits)
    if len(figures) != 1 or not _answers(context, clause) or len(FIGURE.findall(clause.digits)) > 1:
        return clause.digits
    unit = UNIT.search(context.before)
    return f"{figures[0]}{unit[0]}" if unit else clause.digits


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


def _named(entry: Entry, text: str) -> dict[str, re.Match[str]]:
    """The values that a clause names, leaving out the "large" of "extra large"."""
    found = {name: word for name, words in entry.patterns.named.items() if (word := words.search(text))}
    return {
        name: word
        for name, word in found.items()
        if not any(o is not word and o.start() <= word.start() and word.end() <= o.end() for o in found.values())
    }


def _by_position(context: Context, clause: Clause) -> Iterator[Reading]:
    """An answer like "the latter", to a question that offers several values."""
    offered = _named(context.entry, context.before)
    names = sorted(offered, key=lambda name: offered[name].start())
    for position, index in {"first": 0, "second": 1, "last": -1}.items():
        if len(names) > 1 and has(position, clause.text) and not surplus(clause.text, pattern(position)):
            yield Reading(names[index], plain=False)


def choice(context: Context, clause: Clause) -> Iterator[Reading]:
    entry = context.entry
    if context.asked and (pointed := list(_by_position(context, clause))):
        yield from pointed
        return
    if len(named := _named(entry, clause.text)) != 1:
        return
    ((name, word),) = named.items()
    rest = clause.text[: word.start()] + " " + clause.text[word.end() :]
    known = (
        entry.patterns.cues,
        entry.patterns.signals,
        word.re,
        pattern("avoid"),
        pattern("deal"),
        pattern("negation"),
    )
    extra = surplus(rest, *known, pattern("correction"))
    verdicts = stances.verdicts(rest)
    wanted = bool(verdicts) or has("choosing", rest)
    signalled = _signalled(entry, rest) or (wanted and _signalled(entry, word[0]))
    if entry.patterns.ambiguous.fullmatch(word[0]):
        counts = (context.asked or signalled) and not extra
    else:
        described = entry.describes and (context.personal or context.on_topic or has("present", rest))
        alone = wanted or described or has("correction", rest)
        counts = (signalled and extra <= 3) or (context.asked and extra <= 2) or (alone and not extra)
    if not counts or (extra and clause.subject != "self" and not (context.asked or has_han(rest) or verdicts)):
        return
    if not (signalled and has("self", rest)) and grammar.names_something(without(clause.text[: word.start()], *known)):
        return
    if any(verdict.stance == "avoid" for verdict in verdicts):
        if name in entry.opposites:
            yield Reading(entry.opposites[name], plain=False, implied=True)
    elif not negations(rest) and not has("excess", clause.text[: word.start()]):
        yield Reading(name)


def stance(context: Context, clause: Clause) -> Iterator[Reading]:
    text, parts = clause.text, context.vocabulary.any_part
    if context.asked and not surplus(text, parts, context.entry.patterns.signals) and not stances.verdicts(text):
        # "Gold", in answer to "What do you like?" or "What would you avoid?"
        question = re.sub(r"没有(?<=有没有)|(?:like|want|prefer) to ", "", context.before)
        avoiding = {verdict.stance == "avoid" for verdict in stances.verdicts(question)}
        if len(avoiding) > 1 and has("avoid", question):
            return
        text = f"i {'avoid' if True in avoiding else 'like'} {text}"
    for part, value, plain in stances.read(context.vocabulary, context.entry, text, context.on_topic or context.asked):
        yield Reading(value, part, plain)


def goal(context: Context, clause: Clause) -> Iterator[Reading]:
    entry = context.entry
    if not entry.patterns.signals.search(clause.text):
        return
    if has("giving_up", clause.text):
        yield Reading(False)
    elif has("saving", clause.text) and not has("unable", clause.text):
        if not (count := negations(clause.text)):
            yield Reading(True)
        elif count == 1 and has("not_saving", clause.text):
            yield Reading(False)
    elif context.asked and not negations(clause.text) and surplus(clause.text, entry.patterns.signals) <= 3:
        yield Reading(True)


def months(context: Context, clause: Clause) -> Iterator[Reading]:
    entry = context.entry
    if length := quantities.months(_with_unit(context, clause)):
        if (entry.patterns.cues.search(clause.text) or _by_signal(entry, clause) or _answers(context, clause)) and not (
            _denied(entry, clause.text)
        ):
            yield Reading(length)
    else:
        yield from (Reading(each.value, plain=each.plain, implied=True) for each in choice(context, clause))


def _by_signal(entry: Entry, clause: Clause) -> bool:
    signals = entry.patterns.signals
    known = (signals, FIGURE, pattern("bound"), *entry.patterns.named.values())
    return bool(signals.search(clause.text)) and surplus(clause.digits, *known) <= 3


def percent(context: Context, clause: Clause) -> Iterator[Reading]:
    if (share := quantities.percent(_with_unit(context, clause))) is None:
        return
    text = clause.text
    bounded = has("bound", text)
    tolerated = has("tolerating", text) and not negations(text)
    if has("exceeding", text):
        bounded, tolerated = bool(negations(text)) or has("intolerable", text), False
    if (_signalled(context.entry, text) and (bounded or tolerated)) or (
        _answers(context, clause, pattern("tolerating")) and (bounded or not negations(text))
    ):
        yield Reading(share)


def count(context: Context, clause: Clause) -> Iterator[Reading]:
    """A number before a signal ("two kids"), or else the sum of those before cues ("a son and two daughters")."""
    text, patterns = clause.digits, context.entry.patterns
    if negations(text):
        return
    for nouns in (patterns.signals, patterns.cues):
        numbers = [found for noun in nouns.finditer(text) if (found := _COUNTED.search(text[: noun.start()]))]
        if not numbers:
            continue
        alone = not surplus(text, nouns, FIGURE) and (clause.subject == "self" or context.asked or numbers[0][1])
        if (alone and not has("wanting", text)) or has("having", text[: numbers[0].start()]):
            yield Reading(sum(int(number[1] or 1) for number in numbers))
        return
    figures = re.findall(r"\d+", text)
    if context.asked and len(figures) == 1 and not surplus(text, re.compile(r"\d"), pattern("correction")):
        yield Reading(int(figures[0]))


def details(context: Context, clause: Clause) -> dict[str, Any]:
    due = dates.due_date(clause.digits, context.today)
    instalment = has("recurring", clause.text)
    found = {
        "amount": None if instalment else quantities.amount(clause.digits),
        "date": due.isoformat() if due and due >= context.today else None,
    }
    return {name: value for name, value in found.items() if value}


def amount(context: Context, clause: Clause) -> Iterator[Reading]:
    if (context.asked or _signalled(context.entry, clause.text)) and not _denied(context.entry, clause.text):
        found = details(context, clause)
        if found and _answers(context, clause):  # "No, 15,000": the rest stands as it was said or asked.
            found = details(context, replace(clause, text=context.before)) | found
        if len(found) == 2:
            yield Reading(found["amount"], details=found)


def text(context: Context, clause: Clause) -> Iterator[Reading]:
    """What follows a signal or a cue, or a known word that the customer says they are."""
    patterns, said = context.entry.patterns, clause.text
    if negations(said):
        return
    if cue := patterns.cues.search(said) or patterns.signals.search(said):
        value = pattern("aside").split(said[cue.end() :].strip())[0].strip()
        if not said[cue.end() :].strip() and not said.endswith(("是", " is")):
            value = pattern("speaker").sub("", cue[0]).strip()  # The cue holds the answer: "I run a bakery".
        if value and len(value.split()) <= 6 and len(value) <= 40 and surplus(value):
            yield Reading(value)
            return
    for word in patterns.known.finditer(said):
        ending = said[word.end() :].strip()
        if ending and not pattern("aside").match(ending):
            continue
        being = list(pattern("being").finditer(said[: word.start()]))
        value = said[being[-1].end() if being else 0 : word.end()].strip()
        value = value[article.end() :] if (article := _ARTICLE.match(value)) else value
        modifiers = value.removesuffix(word[0])
        listed = context.personal and said == word[0] and not pattern("title").fullmatch(said)  # "35, single, nurse".
        if (being or listed or context.asked) and surplus(modifiers) <= 3 and not has("not_a_modifier", modifiers):
            yield Reading(value)
            return
    if context.asked and (article := _ARTICLE.match(said)):
        value = pattern("aside").split(said[article.end() :])[0].strip()
        if 0 < surplus(value) <= 3:
            yield Reading(value, plain=False)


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
