"""The built-in extractor: the vocabulary's words, and a little Chinese and English grammar."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

from domain.extraction import quantities
from domain.extraction.claims import Claim, Turn
from domain.text import has_han, normalize
from domain.vocabulary.model import Entry, Vocabulary, any_of
from storage.settings import settings

VERSION = "rules-1"

_SENTENCE = re.compile(r"(?:[^。！？!?.\n]|\.(?=\d))+[。！？!?.]?")
_CLAUSE = re.compile(r"[，；;：:]|,(?!\d{3})|\b(?:but|and(?= i))\b|但是", re.I)
_UNREAL = re.compile(r"[?吗呢]|如果|假如|(?<!主)要是|什么|怎么|\b(?:if|wish|what|how|should)\b")
_PAST = re.compile(r"以前|曾经|之前|used to")
_OTHER = re.compile(r"妈|爸|老公|老婆|朋友|同事|客户|\b(?:he|she|they|my (?:\w+er|wife|husband|friend|mom|dad|son))\b")
_SELF = re.compile(r"我|\b(?:i|we|me)\b")
_NOT = re.compile(r"[不没别]|n't|\b(?:not|never|no)\b")
_LIKE = re.compile(r"喜欢|偏好|看好|只买|碰|\b(?:like|love|prefer|touch)\b")
_AVOID = re.compile(r"讨厌|回避|\b(?:hate|avoid|dislike)\b")
_INTENT = re.compile(r"为了|攒|存钱|打算|计划|不买了|\b(?:saving|save|plan|goal)\b")
_LIMIT = re.compile(r"最多|超过|承受|接受|more than|at most|up to|tolerate")
_CORRECTION = re.compile(r"改成|改为|make it")


@dataclass(frozen=True)
class Clause:
    quote: str
    text: str
    first_person: bool


def _clauses(message: str) -> Iterator[Clause]:
    for sentence in _SENTENCE.findall(message):
        if _UNREAL.search(normalize(sentence)):
            continue
        first_person = False
        for quote in filter(None, (part.strip() for part in _CLAUSE.split(sentence))):
            text = normalize(quote)
            if _OTHER.search(text):
                break
            first_person = first_person or bool(_SELF.search(text))
            if not _PAST.search(text):
                yield Clause(quote, text, first_person)


def _named(groups: dict[str, list[str]], text: str) -> list[str]:
    return [name for name, words in groups.items() if any_of(words).search(text)]


def _read(
    key: str, entry: Entry, clause: Clause, asked: bool, today: date
) -> Iterator[tuple[str, Any, dict[str, Any]]]:
    text, negated = clause.text, bool(_NOT.search(clause.text))
    signal = any_of(entry.signals).search(text)
    if any_of(entry.unless).search(text) or not (signal or asked or not entry.signals):
        return
    if entry.type == "stance" and (_LIKE.search(text) or _AVOID.search(text)):
        stance = "avoid" if negated != bool(_AVOID.search(text)) else "like"
        yield from ((f"{key}:{part}", stance, {}) for part in _named(entry.parts, text))
    elif entry.type == "goal" and _INTENT.search(text):
        yield key, not negated, {}
    elif entry.type == "percent" and _LIMIT.search(text):
        yield key, quantities.percent(quantities.with_digits(text)), {}
    elif not negated:
        yield key, *_plain_value(entry, text, signal, today)


def _plain_value(entry: Entry, text: str, signal: re.Match[str] | None, today: date) -> tuple[Any, dict[str, Any]]:
    named = _named(entry.values, text)
    if entry.type == "months" and (months := quantities.months(quantities.with_digits(text))):
        return months, {}
    if entry.type == "amount" and (due := quantities.due_date(digits := quantities.with_digits(text), today)):
        return quantities.amount(digits), {"amount": quantities.amount(digits), "date": due.isoformat()}
    if entry.type == "count":
        count = re.search(rf"(?:有|have )(\d+)[个 ](?:{any_of(entry.signals).pattern})", quantities.with_digits(text))
        return count and int(count[1]), {}
    if entry.type == "text" and signal:
        return text[signal.end() :].strip(" .。!"), {}
    return (named[0] if len(named) == 1 else None), {}


def extract(vocabulary: Vocabulary, turn: Turn) -> list[Claim]:
    previous, today = normalize(turn.previous), turn.said_at.astimezone(settings().timezone).date()
    claims = []
    for clause in _clauses(turn.text):
        for key, entry in vocabulary.keys.items():
            corrects = _CORRECTION.search(clause.text) and any_of(entry.signals).search(previous)
            asked = bool(corrects or any_of(entry.asked_by).search(previous))
            if clause.first_person or asked or has_han(clause.text):
                claims += [
                    Claim(full_key, value, clause.quote, 0.9 if clause.first_person else 0.8, details)
                    for full_key, value, details in _read(key, entry, clause, asked, today)
                    if entry.takes(value)
                ]
    return claims
