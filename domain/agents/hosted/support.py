"""Answers from the knowledge base, or hands over to a person."""

import re
from dataclasses import replace

from domain.access import policy
from domain.agents.declaring import Agent, Answer, Result, Scope, Tool
from domain.agents.tools import PAST_CASES, SEARCH_KNOWLEDGE
from domain.extraction import rules
from domain.extraction.claims import Turn
from domain.text import normalize
from domain.vocabulary.current import vocabulary
from storage import clock
from storage.ledger.engine import reading

PROMPT = """You are a firm's support assistant. Answer briefly, and only from passages of the knowledge base.
If they do not answer the question, search again in other words.
If that fails too, or the customer wants a person, call `hand_over`.
Give no investment advice, and never ask for a password or a card number."""

_WANTS_PERSON = re.compile(
    r"(?:转|找|要|接)(?:接|到|个|一下)?(?:人工|真人)(?!智能)|^人工(?:客服|服务)?$"
    r"|^(?:an? )?(?:human|agent|representative)(?: please)?$"
    r"|\b(?:talk|speak|chat|connect me|transfer me|put me through) (?:to|with) (?:an? |the )?(?:real |live )?"
    r"(?:human|person|agent|representative|someone|somebody|operator)\b"
    r"|\b(?:want|need|get me) an? (?:real |live )?(?:human|person|representative)\b"
)
_DECLINES = re.compile(r"(?:不|别|无需|不需|不用|不必)$|(?:don't|do not|no need)[a-z ]{0,12}$")
_COURTESY = re.compile(
    r"(?:(?:hi|hello|hey|good (?:morning|afternoon|evening)|thanks|thank you|ok|okay|bye|goodbye|there"
    r"|[你您]好|在吗|谢谢[你您]?|多谢|好的|再见) ?){1,4}"
)
_LINKS = re.compile(r"\b(?:and|but|also|so|by the way)\b|但是?|不过|而且|另外|对了")


def _words(text: str) -> str:
    return " ".join(re.findall(r"[\w']+", normalize(text)))


def wants_person(text: str) -> bool:
    words = _words(text)
    return any(not _DECLINES.search(words[max(0, m.start() - 20) : m.start()]) for m in _WANTS_PERSON.finditer(words))


def _stated(scope: Scope) -> list[str]:
    """The words in which a customer tells something that becomes a candidate. Nothing is noted about a visitor."""
    claims = rules.extract(reading(vocabulary)(), Turn(scope.input, clock.now())) if scope.customer else []
    return [claim.quote for claim in claims]


def _says_only(text: str, quotes: list[str]) -> bool:
    for quote in sorted(quotes, key=len, reverse=True):
        text = text.replace(quote, " ")
    rest = _words(_LINKS.sub(" ", normalize(text)))
    return bool(quotes) and (not rest or bool(_COURTESY.fullmatch(rest)))


def settled(scope: Scope) -> bool:
    return scope.transfer is not None or wants_person(scope.input) or _says_only(scope.input, _stated(scope))


def plain(scope: Scope) -> Answer:
    """A statement is acknowledged. Whatever else the message holds is answered or handed over as usual."""
    if not (quotes := _stated(scope)):
        return _reply(scope)
    noted = scope.say(
        "Thank you, I have noted what you told me. Anything new awaits your confirmation before we use it.",
        "谢谢，您说的情况已记下。新的内容需经您确认后才会使用。",
    )
    if _says_only(scope.input, quotes) and not wants_person(scope.input):
        return Answer(noted)
    reply = _reply(scope)
    return replace(reply, text=f"{reply.text}\n\n{noted}")


def _reply(scope: Scope) -> Answer:
    found = scope.results[SEARCH_KNOWLEDGE.name]
    if wants_person(scope.input):
        return Answer(scope.say("I am passing you to a colleague.", "正在为您转接人工客服。"), transfer="requested")
    if _COURTESY.fullmatch(_words(scope.input)):
        return Answer(
            scope.say("I am here to help. What would you like to know?", "很高兴为您服务，请问您想了解什么？")
        )
    if found.data and not scope.transfer:
        best = found.data[0]
        cited = scope.say(f"Source: {best['title']}", f"来源：{best['title']}")
        return Answer(f"{best['text']}\n\n{cited}", found.sources[:1])
    text = scope.say(
        "I could not find an answer to that, so I am passing your question to a colleague.",
        "抱歉，我没有找到这个问题的答案，已为您转接人工客服。",
    )
    return Answer(text, transfer=scope.transfer or "no_answer")


def review(scope: Scope, _: str) -> str | None:
    if scope.transfer or _COURTESY.fullmatch(_words(scope.input)):
        return None
    return None if any(source["type"] == "knowledge" for source in scope.sources) else "UNCITED_ANSWER"


def hand_over(*_: object) -> Result:
    return Result("A person will take over.", transfer="model_chose")


AGENTS = [
    Agent(
        "support",
        PROMPT,
        policy.RUN_SUPPORT,
        briefing=(SEARCH_KNOWLEDGE,),
        tools=(SEARCH_KNOWLEDGE, PAST_CASES, Tool("hand_over", "Pass the conversation to a person.", hand_over)),
        customer="optional",
        channel="support",
        plain=plain,
        settled=settled,
        review=review,
    )
]
