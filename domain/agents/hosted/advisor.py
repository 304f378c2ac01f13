"""Recommends products from the customer's profile, their graph and the catalogue."""

from dataclasses import asdict
from datetime import date
from functools import partial
from typing import Any

from domain.access import guard, policy
from domain.agents import question, suitability
from domain.agents.declaring import Agent, Answer, Note, Result, Scope, Tool
from domain.agents.suitability import Wishes
from domain.agents.tools import EXACT_FACTS, GO_WITHOUT, PAST_CASES, QUERY_CHARACTERS, RECALL
from domain.extraction import rules
from domain.extraction.claims import Turn
from domain.projection import graph
from domain.text import normalize
from domain.vocabulary.current import vocabulary as current_vocabulary
from domain.vocabulary.model import Vocabulary
from domain.vocabulary.patterns import any_of
from storage import clock
from storage.ledger import business, memories
from storage.ledger.business import Product
from storage.ledger.engine import Reader, reading
from storage.ledger.memories import Memory
from storage.ledger.paging import every
from storage.settings import settings

PROMPT = """You advise a wealth manager's customer. Recommend only products that `recommend` lists, and say why.
Name no other product and nothing that the customer avoids, not even to warn against it. Promise no return."""

MOST = 5
WISH = "wish"
OBSTACLES = {
    "above_level": ("its risk is above your assessed level", "其风险高于您的测评等级"),
    "avoided": ("you have told us that you avoid it", "您曾表示不考虑此类产品"),
    "locked": ("its lock-up is longer than you can wait", "其锁定期超出您的用款安排"),
    "withdrawn": ("it is no longer on offer", "该产品已下架"),
}


@reading
def listen(db: Reader, scope: Scope, _: object) -> Result:
    """What the question itself states counts at once: extraction may not have read it yet, or made only a candidate."""
    claims = rules.extract(current_vocabulary(db), Turn(scope.input, clock.now()))
    return Result(notes=[Note(WISH, c.key, {"value": c.value, **c.details}, c.confidence) for c in claims])


def connections(scope: Scope, _: object) -> Result:
    found = graph.read(scope.caller, scope.customer_id)
    return Result([{"type": edge.type, "target": edge.target} for edge in found.edges], degraded=found.degraded)


def _catalogue(db: Reader) -> list[Product]:
    return list(every(partial(business.catalogue, db), 1000))


def _ruled_out(text: str, vocabulary: Vocabulary, products: list[Product]) -> set[str]:
    """The codes of the products that the question excludes, by their names or by their kinds."""
    names = {product.code: suitability.names_for(vocabulary, product) for product in products}
    excluded = question.ruled_out(text, {name for own in names.values() for name in own})
    return {code for code, own in names.items() if excluded.intersection(own)}


def _wishes(scope: Scope, vocabulary: Vocabulary, remembered: list[Memory], products: list[Product]) -> Wishes:
    """The conversation's word is newer than memory's, but cannot lift an `avoid`: only the memory's change does."""
    said = {note.content: note.entities for note in (*reversed(scope.notes), *scope.results["listen"].notes)}
    stored = {memory.key: {"value": memory.value, **memory.details} for memory in remembered}
    known = stored | said | {key: wish for key, wish in stored.items() if wish["value"] == "avoid"}
    dates = [date.fromisoformat(due) for of in (stored, said) if (due := of.get(suitability.CASH_NEED, {}).get("date"))]
    held = {edge["target"] for edge in scope.results["connections"].data if edge["type"] == "HOLDS"}
    text = normalize(scope.input[:QUERY_CHARACTERS])
    asking = question.asking(text)
    named = {key for key in vocabulary.entries if any_of(suitability.words_for(vocabulary, key)).search(asking)}
    values = {key: wish.get("value") for key, wish in known.items()}
    return Wishes(values, min(dates, default=None), held, asking, named, _ruled_out(text, vocabulary, products))


@reading
def recommend(db: Reader, scope: Scope, _: object) -> Result:
    customer = guard.open_for_read(db, scope.caller, scope.customer_id, "profile")
    assessment = business.assessment_of(db, customer.id)
    if assessment is None:
        return Result({"refusal": "not_assessed", "products": []})
    assessed = {"type": "assessment", "id": assessment.ref, "investor_type": assessment.investor_type}
    if assessment.expired:
        return Result({"refusal": "assessment_expired", "products": []}, [assessed])
    remembered = [m for m in memories.active(db, customer.id) if m.key.startswith(("preference:", "constraint:"))]
    products = _catalogue(db)
    wishes = _wishes(scope, current_vocabulary(db), remembered, products)
    today = clock.now().astimezone(settings().timezone).date()
    chosen = suitability.allowed(products, assessment.investor_type, wishes, today)[:MOST]
    unmet = suitability.unmet(products, assessment.investor_type, wishes, today)
    listed = [{**asdict(p), "liked": bool(wishes.stances(p)), "held": p.code in wishes.held} for p in chosen]
    avoided = sorted(key for key, value in wishes.values.items() if value == "avoid")
    return Result(
        {"investor_type": assessment.investor_type, "avoided": avoided, "unmet": unmet, "products": listed},
        [
            *({"type": "product", "id": p.code, "name": p.name, "risk_level": p.risk_level} for p in chosen),
            assessed,
            *({"type": "memory", "id": memory.id, "key": memory.key} for memory in remembered),
        ],
        [memory.id for memory in remembered],
        [Note("recommendation", ", ".join(p.code for p in chosen), {"products": [p.code for p in chosen]})]
        if chosen
        else [],
    )


def _line(scope: Scope, product: dict[str, Any]) -> str:
    months = product["lockup_months"]
    remarks = [
        product["risk_level"],
        scope.say(f"locked for {months} months", f"锁定{months}个月")
        if months
        else scope.say("no lock-up", "无锁定期"),
        *([scope.say("of a kind you like", "符合您的偏好")] if product["liked"] else []),
        *([scope.say("which you already hold", "您已持有")] if product["held"] else []),
    ]
    name, code = product["name"], product["code"]
    return scope.say(f"- {name} ({code}): {', '.join(remarks)}", f"- {name}（{code}）：{'，'.join(remarks)}")


def _opening(scope: Scope, found: dict[str, Any]) -> str:
    level = found.get("investor_type")
    if found.get("refusal") == "not_assessed":
        return scope.say(
            "I cannot recommend anything until you have completed a risk assessment.",
            "您还没有完成风险测评，暂时无法推荐产品。请先完成测评。",
        )
    if found.get("refusal"):
        return scope.say(
            "Your risk assessment has expired. I cannot recommend anything until you have renewed it.",
            "您的风险测评已过期，暂时无法推荐产品。请重新测评。",
        )
    if not found["products"]:
        return scope.say(
            f"Nothing on offer fits both your assessment ({level}) and what you have told us.",
            f"目前没有同时符合您的测评等级（{level}）和要求的产品。",
        )
    return scope.say(f"These fit your assessment ({level}):", f"以下产品符合您的测评等级（{level}）：")


def _unmet(scope: Scope, found: dict[str, Any]) -> list[str]:
    """It does not name the product: no answer names one that may not be recommended."""
    if not (reasons := [scope.say(*OBSTACLES[code]) for code in found.get("unmet", [])]):
        return []
    english = f"I cannot recommend what you asked about: {', or '.join(reasons)}."
    return [scope.say(english, f"您问到的产品无法推荐：{'，或'.join(reasons)}。")]


def plain(scope: Scope) -> Answer:
    found = scope.results["recommend"]
    lines = [_line(scope, product) for product in found.data["products"]]
    return Answer("\n".join([*_unmet(scope, found.data), _opening(scope, found.data), *lines]), found.sources)


@reading
def review(db: Reader, scope: Scope, text: str) -> str | None:
    found = scope.results["recommend"].data
    vocabulary = current_vocabulary(db)
    avoided = [word for key in found["avoided"] for word in suitability.words_for(vocabulary, key)]
    offered = {product["code"] for product in found["products"]}
    return "UNSUITABLE_ANSWER" if suitability.names_anything_else(text, offered, _catalogue(db), avoided) else None


AGENTS = [
    Agent(
        "advisor",
        PROMPT,
        policy.RUN_ADVISOR,
        briefing=(
            Tool("listen", "Note the wishes in the question.", listen),
            Tool("connections", "Read the customer's graph.", connections, fallback=GO_WITHOUT),
            # It has no fallback: a recommendation that could not be checked is not made.
            Tool("recommend", "List the products that suit the customer.", recommend, needs=(WISH,), masked=False),
        ),
        tools=(RECALL, EXACT_FACTS, PAST_CASES),
        recalls=True,
        channel="advisory",
        plain=plain,
        settled=lambda scope: not scope.results["recommend"].data["products"],
        review=review,
    )
]
