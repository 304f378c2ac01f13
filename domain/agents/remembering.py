"""What a tool takes from working memory, and what its result leaves behind."""

from collections.abc import Mapping, Sequence
from typing import Any

from domain.access import guard, policy
from domain.access.callers import Caller
from domain.agents.declaring import Note, Scope, Tool
from domain.extraction.claims import Claim
from domain.memory import writing
from domain.vocabulary.current import vocabulary as current_vocabulary
from domain.working import memory as working
from domain.working.items import Draft
from storage import clock
from storage.ledger import customers
from storage.ledger.engine import Transaction
from storage.ledger.runs import Run


def needed(scope: Scope, tool: Tool) -> list[Note]:
    items = working.pick(scope.caller, scope.customer, scope.conversation_id, tool.needs) if tool.needs else []
    return [Note(item.type, item.content, item.entities, item.confidence) for item in items]


def note(scope: Scope, tool: str, notes: Sequence[Note], run: Run, revision: int) -> None:
    """What a run notes outside the customer's own conversation is for its caller alone."""
    if scope.customer and notes:
        drafts = [Draft(note.type, note.content, note.entities, note.confidence, f"tool:{tool}") for note in notes]
        working.note(scope.caller, scope.customer, scope.conversation_id, drafts, revision, private=run.channel is None)


def learn(tx: Transaction, run: Run, caller: Caller, step: int, tool: str, stated: Mapping[str, Any]) -> None:
    """Make memories that cite the step, as far as the caller could have written them directly."""
    if run.customer_id is None or not guard.allows(tx, caller, policy.PROPOSE, run.customer_ref):
        return
    vocabulary = current_vocabulary(tx)
    claims = [
        Claim(key, value, f"{tool}: {field} = {value}", confidence=1.0)
        for field, value in stated.items()
        for key in vocabulary.keys_fed_by(field, value)
    ]
    evidence = [writing.evidence_of(vocabulary, claim, clock.now(), "step", str(step)) for claim in claims]
    customers.revise(tx, [run.customer_id])
    if run.channel != "support" and guard.allows(tx, caller, policy.WRITE, run.customer_ref):
        writing.remember(tx, run.customer_id, evidence, run.ref)
    else:
        writing.propose(tx, run.customer_id, evidence)
