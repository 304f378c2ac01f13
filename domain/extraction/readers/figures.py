"""Readers of keys whose value is a number."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from domain.extraction import dates, quantities
from domain.extraction.clauses import Clause
from domain.extraction.grammar import has, negations, pattern, surplus, without
from domain.extraction.readers.context import Context, Reading, is_signalled
from domain.extraction.readers.words import choice
from domain.vocabulary.model import Entry

FIGURE = re.compile(r"[\d.]+|个?月|[年半成%万元块]|个点|\b(?:years?|months?|per ?cent|half)\b")
_UNIT = re.compile(r"个月|年|%|year|month|per ?cent")
_COUNTED = re.compile(
    r"(?:(?<![\d第])(\d\d?)(?![\d岁]|[ -](?:year|month)) ?[个名位]?|\ban? |(?<=有)个)"
    r"(?:\d\d?[ -](?:year|month) old )?(?:[a-z]+ ){0,2}?(?:[^\W\d的]{2,5}的|\d\d?岁的|小|大)?$"
)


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
    unit = _UNIT.search(context.before)
    return f"{figures[0]}{unit[0]}" if unit else clause.digits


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
    if (is_signalled(context.entry, text) and (bounded or tolerated)) or (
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
    if (context.asked or is_signalled(context.entry, clause.text)) and not _denied(context.entry, clause.text):
        found = details(context, clause)
        if found and _answers(context, clause):  # "No, 15,000": the rest stands as it was said or asked.
            found = details(context, replace(clause, text=context.before)) | found
        if len(found) == 2:
            yield Reading(found["amount"], details=found)
