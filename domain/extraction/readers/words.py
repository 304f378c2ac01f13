"""Readers of keys whose value is put in words."""

import re
from collections.abc import Iterator

from domain.extraction import grammar, stances
from domain.extraction.clauses import Clause
from domain.extraction.grammar import has, negations, pattern, surplus, without
from domain.extraction.readers.context import Context, Reading, is_signalled
from domain.text import has_han
from domain.vocabulary.model import Entry

_ARTICLE = re.compile(r"(?:i'm )?an? |我?是一?[个名位]|[做搞干开卖](?=\w+的$)")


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


def _is_meant(context: Context, clause: Clause, word: re.Match[str], rest: str, judged: bool) -> bool:
    """Whether a value's word is said of the customer and of this key. `rest` is the clause without it."""
    entry, patterns = context.entry, context.entry.patterns
    known = (patterns.cues, patterns.signals, word.re, *map(pattern, ("avoid", "deal", "negation")))
    extra = surplus(rest, *known, pattern("correction"))
    wanted = judged or has("choosing", rest)
    signalled = is_signalled(entry, rest) or (wanted and is_signalled(entry, word[0]))
    if patterns.ambiguous.fullmatch(word[0]):
        counts = (context.asked or signalled) and not extra
    else:
        described = entry.describes and (context.personal or context.on_topic or has("present", rest))
        alone = wanted or described or has("correction", rest)
        counts = (signalled and extra <= 3) or (context.asked and extra <= 2) or (alone and not extra)
    if not counts or (extra and clause.subject != "self" and not (context.asked or has_han(rest) or judged)):
        return False
    opening = clause.text[: word.start()]
    return (signalled and has("self", rest)) or not grammar.names_something(without(opening, *known))


def choice(context: Context, clause: Clause) -> Iterator[Reading]:
    entry = context.entry
    if context.asked and (pointed := list(_by_position(context, clause))):
        yield from pointed
        return
    if len(named := _named(entry, clause.text)) != 1:
        return
    ((name, word),) = named.items()
    rest = clause.text[: word.start()] + " " + clause.text[word.end() :]
    verdicts = stances.verdicts(rest)
    if not _is_meant(context, clause, word, rest, bool(verdicts)):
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
