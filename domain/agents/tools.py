"""Tools over the layers of memory, for our agents and for a firm's. Each is checked with the caller's own rights."""

from pydantic import Field

from domain.agents.declaring import Arguments, Fallback, Note, Result, Scope, Tool
from domain.experience import search as experience
from domain.knowledge import search as knowledge
from domain.recall import context

PASSAGES = 3
QUERY_CHARACTERS = 2000
MEMORY_SOURCES = ("constraint", "profile", "memory")

GO_WITHOUT = Fallback("go_without", lambda *_: Result([]))


class Query(Arguments):
    query: str = Field("", max_length=QUERY_CHARACTERS, description="What to look for. By default, the question.")

    def text(self, scope: Scope) -> str:
        return self.query or scope.input[:QUERY_CHARACTERS]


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
PAST_CASES = Tool("past_cases", "Find approved cases like this one, and how they ended.", past_cases, Query, GO_WITHOUT)
RECALL = Tool("recall", "Read what is remembered about this customer.", _recall, Query, GO_WITHOUT, masked=False)
