"""A message cut into clauses, each with whom it is about, when it holds and how surely."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from domain.extraction import grammar, quantities
from domain.extraction.grammar import has, pattern
from domain.text import HAN, contracted

MAX_CLAUSE = 300  # Nobody states a fact in a longer one, and the limit keeps every pattern's cost bounded.

_SENTENCE = re.compile(r"(?:[^。!?.\n…]|(?<=\d)\.(?=\d)|(?<=\w)\.(?=com|cn|net|org))+[。!?.…]*")
_PUNCTUATION = re.compile(rf"[;:()~—–]|(?<!\d),|,(?!\d{{3}})| - |(?<=[{HAN}]) +(?=[{HAN}])")
_QUOTED = re.compile(
    r"\"[^\"]{1,300}\"|“[^“”]{1,300}”|「[^「」]{1,300}」|(?:‘|(?<![\w.])')(?:[^'‘\n]|'(?=[a-z])){1,300}'(?![a-z])"
)
_EDGE = " \t\r。!?.…、"

Subject = Literal["self", "other", "thing", "unnamed"]


@dataclass(frozen=True)
class Clause:
    start: int
    end: int
    text: str
    sentence: int
    subject: Subject = "unnamed"
    asks: bool = False
    unreal: bool = False  # A wish, a condition, reported speech, or what used to be.
    dated: bool = False  # Tells of something that happened.
    hedged: bool = False

    @property
    def stated(self) -> bool:
        return self.subject in ("self", "unnamed") and not (self.asks or self.unreal)

    @cached_property
    def digits(self) -> str:
        return quantities.with_digits(self.text)

    def joined(self, later: "Clause") -> "Clause":
        return replace(
            later,
            start=self.start,
            text=f"{self.text} , {later.text}",
            dated=self.dated or later.dated,
            hedged=self.hedged or later.hedged,
        )


def _without_quotations(text: str) -> str:
    """Blank what is quoted from somebody. Marks around a mere term are dropped, and the term stays."""

    def blanked(quoted: re.Match[str]) -> str:
        inside = quoted[0][1:-1]
        spoken = has("self", inside) or has("like", inside) or len(inside) > 20
        return "\ufffc" * len(quoted[0]) if spoken else f"\u200b{inside}\u200b"

    return _QUOTED.sub(blanked, text)


def _spans(sentence: str) -> Iterator[tuple[int, int]]:
    couples = {position for both in pattern("couple").finditer(sentence) for position in range(*both.span())}
    joints = (joint for joint in pattern("joint").finditer(sentence) if joint.start() not in couples)
    cuts = sorted(cut.span() for cut in (*_PUNCTUATION.finditer(sentence), *joints))
    start = 0
    for end, following in [*cuts, (len(sentence), 0)]:
        piece = sentence[start:end]
        if trimmed := piece.strip(_EDGE):
            first = start + len(piece) - len(piece.lstrip(_EDGE))
            yield first, first + len(trimmed)
        start = max(start, following)


def _subject(text: str, before: Subject) -> Subject:
    if has("on_behalf", text):
        return "other"
    text = pattern("couple").sub(" i ", text)
    text = grammar.without(text, pattern("bystander"))
    other, me = pattern("other").search(text), pattern("self").search(text)
    if other and (not me or other.start() <= me.start() or has("believing", text[: other.start()])):
        return "other"
    if has("thing", text) and not has("speaker", text):
        return "thing"
    return "self" if me else before


def _asks(text: str, before: Clause | None, last_of_question: bool) -> bool:
    if has("request", text):
        return False
    carried = before is not None and before.asks and not has("speaker", text)
    return last_of_question or carried or has("question", text)


def _sentence(sentence: re.Match[str], number: int, subject: Subject) -> list[Clause]:
    spans = list(_spans(sentence[0]))
    clauses: list[Clause] = []
    supposed = past = reported = False
    for start, end in spans:
        text = contracted(sentence[0][start : min(end, start + MAX_CLAUSE)].replace("\u200b", ""))
        plain = grammar.without(text, pattern("harmless")).strip()
        before = clauses[-1] if clauses else None
        turned = has("present", plain) or has("contrast", sentence[0][max(0, start - 10) : start])
        condition = has("condition", plain)
        if condition and before and plain.isascii() and end == spans[-1][1] and not turned:
            clauses[-1] = replace(before, unreal=True)  # "I'll buy gold, if it falls".
        supposed = condition or (supposed and not turned)
        past = has("past", plain) or (past and not turned)
        reported = reported and not turned
        subject = _subject(plain, subject)
        clauses.append(
            Clause(
                sentence.start() + start,
                sentence.start() + end,
                text,
                number,
                subject,
                asks=_asks(plain, before, end == spans[-1][1] and "?" in sentence[0][end:]),
                unreal=supposed or past or reported or has("wish", plain) or end - start > MAX_CLAUSE,
                dated=has("event", plain),
                hedged=has("hedge", plain),
            )
        )
        reported = reported or (subject == "other" and has("reporting", plain))
    return clauses


def split(text: str) -> list[Clause]:
    """The clauses of aligned text. A person stays the subject until another is named, a thing for its sentence."""
    clauses: list[Clause] = []
    for number, sentence in enumerate(_SENTENCE.finditer(_without_quotations(text))):
        before = clauses[-1].subject if clauses else "unnamed"
        clauses += _sentence(sentence, number, "unnamed" if before == "thing" else before)
    return clauses
