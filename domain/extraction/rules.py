"""The built-in extractor: the vocabulary's words, and a little Chinese and English grammar."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from domain.extraction import clauses, readers, replies, stances
from domain.extraction.claims import Claim, Turn
from domain.extraction.clauses import Clause
from domain.extraction.grammar import has, pattern, surplus, without
from domain.extraction.readers import figures
from domain.extraction.readers.context import Context, Reading
from domain.extraction.replies import Before
from domain.text import aligned, contracted
from domain.vocabulary.model import Entry, Vocabulary
from storage.settings import settings

VERSION = "rules-3"

PLAIN, INDIRECT, HEDGED = 0.9, 0.8, 0.7
_VERDICT = ("avoid", "deal", "negation", "link", "present")


@dataclass(frozen=True)
class Finding:
    key: str
    reading: Reading
    clause: Clause

    @property
    def confidence(self) -> float:
        if self.clause.hedged:
            return HEDGED
        return PLAIN if self.clause.subject == "self" and self.reading.plain else INDIRECT


def _is_list(context: Context, clause: Clause) -> bool:
    """Whether a clause only names things, and so belongs to the clause beside it."""
    patterns = context.entry.patterns
    if context.entry.type == "count":
        return bool(patterns.cues.search(clause.text)) and not surplus(clause.digits, patterns.cues, figures.FIGURE)
    parts = context.vocabulary.any_part
    named = parts.search(clause.text) and not stances.verdicts(clause.text)
    return bool(named) and not surplus(clause.text, parts, patterns.signals)


def _belong_together(context: Context, first: Clause, second: Clause) -> bool:
    """Whether two clauses that say nothing alone may be read as one."""
    if not second.stated or second.end - first.start > clauses.MAX_CLAUSE:
        return False
    if context.entry.type == "stance":  # "Crypto? No thanks."
        verdict = not surplus(second.text, *map(pattern, _VERDICT))
        return verdict and not first.unreal and first.subject != "other" and _is_list(context, first)
    if not first.stated:
        return False
    if context.entry.type == "amount":
        return True
    return first.sentence == second.sentence and context.entry.type in ("percent", "months", "goal", "choice")


def _extended(context: Context, clause: Clause, later: list[Clause]) -> Iterator[Clause]:
    """The clause with more and more of the list that follows it."""
    for following in later:
        if following.sentence != clause.sentence or not following.stated or not _is_list(context, following):
            return
        clause = clause.joined(following)
        yield clause


def _passages(context: Context, clause: Clause, later: list[Clause]) -> Iterator[tuple[Reading, Clause]]:
    found = readers.read(context, clause) if clause.stated else []
    yield from ((reading, clause) for reading in found)
    if found and context.entry.type in ("stance", "count"):
        seen = {(reading.part, reading.value) for reading in found}
        for longer in _extended(context, clause, later):
            for reading in readers.read(context, longer):
                if (reading.part, reading.value) not in seen:
                    seen.add((reading.part, reading.value))
                    yield reading, longer
    if not found and later and _belong_together(context, clause, later[0]) and not readers.read(context, later[0]):
        both = clause.joined(later[0])
        yield from ((replace(reading, plain=False), both) for reading in readers.read(context, both))


def _about_the_same(context: Context, clause: Clause, earlier: str) -> Iterator[tuple[Reading, Clause]]:
    """A changed stance or an answer that leaves its object unsaid: "I loved gold, but now I avoid it"."""
    answers = earlier is context.before and earlier.endswith(("?", "吗")) and not has("other_asked", earlier)
    # "Futures are too risky, I won't touch them".
    comments = (
        earlier is not context.before
        and has("speaker", clause.text)
        and any(stances.named_in(context.vocabulary, context.entry, earlier))
    )
    changed = answers or comments or has("present", clause.text) or clause.text.endswith("了")
    if not (clause.stated and changed) or surplus(clause.text, *map(pattern, _VERDICT)):
        return
    if len(things := set(context.vocabulary.any_part.findall(earlier))) == 1:
        spelled = replace(clause, text=f"{clause.text} {things.pop()}")
        on_topic = context.on_topic or bool(context.entry.patterns.signals.search(earlier))
        for reading in readers.read(replace(context, on_topic=on_topic), spelled):
            yield replace(reading, plain=False), clause


def _with_details(context: Context, reading: Reading, clause: Clause, later: list[Clause]) -> tuple[Reading, Clause]:
    """A goal's amount and date, from its own clause and those after it that are about nothing else."""
    details = figures.details(context, clause)
    others = [entry for entry in context.vocabulary.keys.values() if entry.type != "amount" and entry != context.entry]
    for following in later[:2]:
        more = figures.details(context, following).items() if following.stated and not following.dated else ()
        new = {name: value for name, value in more if name not in details}
        if (
            not new
            or following.sentence != clause.sentence
            or any(e.patterns.mention.search(following.text) for e in others)
        ):
            break
        details, clause = details | new, clause.joined(following)
    return replace(reading, details=details), clause


def _with_length(context: Context, reading: Reading, clause: Clause, later: list[Clause]) -> tuple[Reading, Clause]:
    """The figure that follows a vague length, in its place: "long term, at least ten years"."""
    if later and later[0].stated and later[0].sentence == clause.sentence:
        for exact in readers.read(replace(context, asked=True), later[0]):
            return exact, clause.joined(later[0])
    return reading, clause


def _findings(key: str, context: Context, said: list[Clause], mentioned_before: bool) -> Iterator[Finding]:
    read_to = 0
    for place, clause in enumerate(said):
        later = said[place + 1 : place + 9]
        if mentioned_before and has("correction", clause.text):
            context = replace(context, asked=True)
        if context.entry.type == "stance":
            earlier = said[place - 1].text if place else context.before
            yield from (Finding(f"{key}:{r.part}", r, c) for r, c in _about_the_same(context, clause, earlier))
        if not (context.asked or any(context.entry.patterns.mention.search(c.text) for c in (clause, *later[:1]))):
            continue
        for reading, passage in _passages(context, clause, later):
            if passage.end <= read_to and context.entry.type == "count":
                continue  # Already summed with the clause before.
            read_to = passage.end
            if reading.value is True:
                reading, passage = _with_details(context, reading, passage, later)
            if context.asked and not has("speaker", passage.text):
                reading = replace(reading, plain=False)
            if context.entry.type == "months" and isinstance(reading.value, str):
                reading, passage = _with_length(context, reading, passage, later)
            mentioned_before = context.entry.type not in ("stance", "goal")
            yield Finding(f"{key}:{reading.part}" if reading.part else key, reading, passage)


def _meant(text: str) -> list[Clause]:
    """The clauses after the last "just kidding", without what each sets aside ("rather than by phone")."""
    said = clauses.split(text)
    start = max((place + 1 for place, clause in enumerate(said) if has("retraction", clause.text)), default=0)
    return [replace(clause, text=without(clause.text, pattern("set_aside")).strip()) for clause in said[start:]]


def _on_topic(entry: Entry, text: str) -> bool:
    """Whether the text holds a signal, or a part that has no everyday meaning: "tech and healthcare"."""
    patterns = entry.patterns
    parts = (word for part in entry.parts for word in patterns.named[part].findall(text))
    return bool(patterns.signals.search(text)) or any(not patterns.ambiguous.fullmatch(word) for word in parts)


def _read(vocabulary: Vocabulary, text: str, before: Before, today: date) -> list[Finding]:
    plain = contracted(text)
    corrects = bool(before.text) and has("correction", plain)
    wanted = []
    for key, entry in vocabulary.keys.items():
        patterns = entry.patterns
        asked = bool(patterns.asked_by.search(before.question))
        earlier = corrects and entry.type not in ("stance", "goal") and bool(patterns.mention.search(before.text))
        revisits = entry.type == "stance" and len(plain) < 40 and patterns.mention.search(before.text)
        if asked or earlier or revisits or patterns.mention.search(plain):
            personal = has("self", plain) or has("age", plain)
            context = Context(vocabulary, entry, today, before.text, asked, personal, _on_topic(entry, plain))
            wanted.append((key, context, earlier))
    if not wanted or has("instruction", plain):
        return []
    said = _meant(text)
    return [finding for key, context, earlier in wanted for finding in _findings(key, context, said, earlier)]


def _yes_or_no(vocabulary: Vocabulary, text: str, before: Before, today: date) -> list[Finding]:
    """The one thing that the question before put to the customer, if the message opens by agreeing or denying."""
    said = clauses.split(text[: replies.REACH]) if before.question else []
    if not said or said[0].asks or (agreed := replies.agrees(said[0].text)) is None:
        return []
    if any(clause.hedged or clause.unreal or has("contrast", text[said[0].end : clause.end]) for clause in said[1:2]):
        return []
    statement = before.statement()
    put = _read(vocabulary, statement if agreed else replies.denial(statement), Before("", ""), today)
    if len(put) != 1 or (put[0].reading.implied and not agreed):
        return []
    return [Finding(put[0].key, replace(put[0].reading, plain=False, implied=True), replace(said[0], hedged=True))]


def extract(vocabulary: Vocabulary, turn: Turn) -> list[Claim]:
    """The message's claims, with the one that should win last for each key."""
    text, before = aligned(turn.text), Before.of(turn.previous)
    today = turn.said_at.astimezone(settings().timezone).date()
    findings = _yes_or_no(vocabulary, text, before, today) + _read(vocabulary, text, before, today)
    return [
        Claim(f.key, f.reading.value, turn.text[f.clause.start : f.clause.end], f.confidence, f.reading.details)
        for f in sorted(findings, key=lambda finding: not finding.reading.implied)
    ]
