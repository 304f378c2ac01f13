"""Tools over the layers of memory, for our agents and for a firm's. Each is checked with the caller's own rights."""

from pydantic import Field

from domain.agents.declaring import Arguments, Fallback, Note, Result, Scope, Tool
from domain.experience import search as experience
from domain.facts import exact as facts
from domain.knowledge import search as knowledge
from domain.recall import context
from storage.ledger.paging import Window

PASSAGES = 3
FACTS = 50
QUERY_CHARACTERS = 2000
MEMORY_SOURCES = ("constraint", "profile", "memory")

GO_WITHOUT = Fallback("go_without", lambda *_: Result([]))


class Query(Arguments):
    query: str = Field("", max_length=QUERY_CHARACTERS, description="What to look for. By default, the question.")

    def text(self, scope: Scope) -> str:
        return self.query or scope.input[:QUERY_CHARACTERS]


class Subject(Arguments):
    product: str | None = Field(None, max_length=128, description="A product's code. Without it, the customer.")


def _exact_facts(scope: Scope, subject: Subject) -> Result:
    entity = (
        facts.Entity("product", subject.product) if subject.product else facts.Entity("customer", scope.customer_id)
    )
    found = facts.listed(scope.caller, entity, Window(limit=FACTS)).items
    return Result(
        {fact.attribute: fact.value for fact in found},
        [{"type": "fact", "id": fact.id, "attribute": fact.attribute, "version": fact.version} for fact in found],
    )


def _search_knowledge(scope: Scope, asked: Query) -> Result:
    found = knowledge.search(scope.caller, asked.text(scope), limit=PASSAGES)
    passages = found.answers
    return Result(
        [{"title": p.title, "heading": p.heading, "text": p.text} for p in passages],
        [
            {
                "type": "knowledge",
                "id": p.document_id,
                "title": p.title,
                "collection": p.collection,
                "version": p.version,
            }
            for p in passages
        ],
        notes=[Note("topic", p.title, {"document": p.document_id}) for p in passages[:1]],
        degraded=found.degraded,
    )


def past_cases(scope: Scope, asked: Query) -> Result:
    found = experience.consult(scope.caller, asked.text(scope))
    cases = [{name: getattr(c, name) for name in ("situation", "action", "outcome", "succeeded")} for c in found.items]
    return Result(cases, [{"type": "experience", "id": case.id} for case in found.items], degraded=found.degraded)


def _recall(scope: Scope, asked: Query) -> Result:
    found = context.context(scope.caller, scope.customer_id, asked.text(scope), conversation_id=scope.conversation_id)
    used = [source["id"] for source in found.sources if source["type"] in MEMORY_SOURCES]
    return Result(found.text, found.sources, used, degraded=found.degraded)


SEARCH_KNOWLEDGE = Tool(
    "search_knowledge",
    "Find passages in the firm's FAQ, product notes and policies.",
    _search_knowledge,
    Query,
    Fallback("hand_over", lambda *_: Result([], transfer="search_failed")),
    masked=False,
)
EXACT_FACTS = Tool(
    "exact_facts", "Read the exact facts on a product or this customer.", _exact_facts, Subject, GO_WITHOUT
)
PAST_CASES = Tool("past_cases", "Find approved cases like this one, and how they ended.", past_cases, Query, GO_WITHOUT)
RECALL = Tool("recall", "Read what is remembered about this customer.", _recall, Query, GO_WITHOUT, masked=False)
