"""What the turn before a message makes of it: an answer to a question, or a yes or no."""

import re
from dataclasses import dataclass

from domain.extraction import grammar
from domain.extraction.grammar import has, pattern
from domain.text import aligned, contracted

REACH = 400  # A question stands at the end of its turn.

_SENTENCE = re.compile(r"[^。!?.\n]+[。!?.]?")
# From a question to the customer, to the statement that a yes would make.
_AS_STATEMENT = [
    (re.compile(asking), stating)
    for asking, stating in {
        r"请问|[,，]?(?:对|是|是这样)吗|,? ?(?:is that )?(?:right|correct)\?|是否|是不是|[吗么吧?]": "",
        r"有没有": "有",
        r"(\w)\w?不\1": r"\1",
        r"[您你]": "我",
        r"\b(?:are you|you are|you're)\b": "i'm",
        r"\bwould you (?:say|describe|call|consider) (?:that )?(?:yourself (?:as )?|i'm )": "i'm ",
        r"\b(?:do|would) you(?= prefer)|\bdo you\b": "i",
        r"^is this money\b": "this money is",
        r"\b(can|could|will|have) you\b": r"i \1",
        r"\byour\b": "my",
        r"^(?:so |and )?you\b": "i",
        r"\b(?:you|us to)\b": "me",
    }.items()
]


@dataclass(frozen=True)
class Before:
    text: str
    question: str  # What it asks of the customer, if anything.

    @classmethod
    def of(cls, previous: str) -> "Before":
        text = aligned(previous[-REACH:])
        sentences = [contracted(sentence).strip() for sentence in _SENTENCE.findall(text)]
        asking = [s for s in sentences if (s.endswith("?") or has("question", s)) and not has("other_asked", s)]
        return cls(contracted(text), " ".join(asking[-2:]))

    def statement(self) -> str:
        """The question as the customer would state it, if it can be answered by yes or no."""
        if not has("addressee", self.question) or has("open_question", self.question):
            return ""
        if grammar.negations(re.sub(r"(\w)\w?[不没]\1", "", self.question)):
            return ""  # Yes to a negative question means opposite things in the two languages.
        text = self.question
        for asking, stating in _AS_STATEMENT:
            text = asking.sub(stating, text)
        return text


def agrees(text: str) -> bool | None:
    """Whether a clause is a firm yes or a firm no. "OK" and 嗯 are neither: they only acknowledge."""
    if pattern("yes").fullmatch(text):
        return True
    return False if pattern("no").fullmatch(text) else None


def denial(statement: str) -> str:
    """The statement that a no would make."""
    negated = {"i'm ": "i'm not ", "i ": "i don't ", "有": "没有", "感兴趣": "不感兴趣", "": "不"}
    verb = re.search(r"\bi'm |\bi |有|感兴趣|(?=需要|能|愿意|喜欢|看好|打算|考虑|偏好|想)", statement)
    return statement[: verb.start()] + negated[verb[0]] + statement[verb.end() :] if verb else ""
