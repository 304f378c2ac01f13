"""What a question to the advisor asks for, and what it rules out. Both work on normalised text."""

import re
from collections.abc import Iterable

from domain.vocabulary.patterns import any_of

_CLAUSE_END = re.compile(r"[,;.?!。]\s|[,;?!。]")
_DOUBT = re.compile(
    r"除了|除外|以外|之外|不要|不想|不碰|不买|别推|n't\b"
    r"|\b(?:avoid|never|but|except|excluding|apart|aside|besides|than|not?|without|instead)\b"
)
_BEFORE = (
    r"\b(?:(?:any|some|every)thing(?: else)? but|all but|except(?: for)?|excluding|(?:other|rather) than|besides"
    r"|(?:apart|aside) from|instead of|without|(?:^|(?<=[,.;?!] )|but |just )not)(?: (?:in|the|any|more))* "
    r"|(?:除了|除去|(?<!要)不要|(?<![特分区个级类])别)(?:给我|再)*(?:推荐|推|买)?"
)
_AFTER = "(?:类|的|产品)*(?:以外|之外|除外)"
_JOIN = r"(?:,? (?:and|or|nor) |, ?|[、和或与跟及/]|或者)"
# "I don't want anything but gold" and 除了黄金都不要 ask for it.
_ONLY = re.compile(
    r"\b(?:nothing|never|don't|won't|do not)\b[^,.;?!]* (?:but|except|besides|other than) |除了.*[都也]不"
)


def asking(question: str) -> str:
    """The clauses in which to name a product is to ask for it."""
    return "\n".join(clause for clause in _CLAUSE_END.split(question) if not _DOUBT.search(clause))


def ruled_out(question: str, names: Iterable[str]) -> set[str]:
    """Those of `names` that stand in such as "anything but gold or bonds" and 黄金以外."""
    if _ONLY.search(question):
        return set()
    present = {name for name in names if name and name in question}
    name = any_of(present)
    mentions = []
    for listed in re.finditer(f"({_BEFORE})?((?:{name.pattern})(?:{_JOIN}(?:{name.pattern}))*)({_AFTER})?", question):
        before, names_listed, after = listed.groups()
        if before or after:
            joined = re.search(r" (?:and|or|nor) |[、和或与跟及/]", names_listed)  # Or else a comma ends the clause.
            mentions += name.findall(names_listed if joined else names_listed.split(",")[0 if before else -1])
    return {name for name in present if not {name, f"{name}s", f"{name}es"}.isdisjoint(mentions)}
