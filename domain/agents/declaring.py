"""All that an agent's author needs. docs/agents.md has an example."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from domain.access.callers import Caller
from domain.access.policy import Action
from domain.errors import Invalid
from domain.text import has_han


class Arguments(BaseModel):
    """What a model may choose about a tool's call. The caller and the customer are never among it."""

    model_config = ConfigDict(extra="forbid")


@dataclass(frozen=True)
class Note:
    """A typed item for the conversation's working memory."""

    type: str
    content: str
    entities: dict[str, Any] = field(default_factory=dict)
    confidence: float = 1.0


@dataclass(frozen=True)
class Result:
    """What a tool found. It is stored as JSON, and a resumed run gets it back without calling the tool again."""

    data: Any = None
    sources: list[dict[str, Any]] = field(default_factory=list)  # Each has a `type` and an `id`.
    memories: list[int] = field(default_factory=list)  # The ids of those that it read.
    notes: list[Note] = field(default_factory=list)
    authoritative: dict[str, Any] = field(default_factory=dict)  # By the vocabulary's `event_fields`.
    transfer: str | None = None  # A fixed word: why a person should take over.
    degraded: list[str] = field(default_factory=list)  # The stores that it had to do without.


@dataclass(frozen=True)
class Scope:
    """Whom a run works for, and what it has found so far."""

    caller: Caller
    customer: str | None
    conversation_id: str
    input: str
    results: Mapping[str, Result] = field(default_factory=dict)  # The latest of each tool.
    sources: list[dict[str, Any]] = field(default_factory=list)  # Of all results.
    transfer: str | None = None
    notes: Sequence[Note] = ()  # Those of the types that the tool `needs`, newest first.
    step: str = ""  # The same on every try of one step: an idempotency key for a tool that changes something.

    @property
    def customer_id(self) -> str:
        """The customer, for a tool that cannot work without one."""
        if self.customer is None:
            raise Invalid("customer_id", "This run is for no customer.", "no_customer")
        return self.customer

    def say(self, english: str, chinese: str) -> str:
        """One of two wordings, by the language of the input."""
        return chinese if has_han(self.input) else english


@dataclass(frozen=True)
class Fallback:
    name: str  # What the step log calls it.
    run: Callable[[Scope, Any], Result]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    run: Callable[[Scope, Any], Result]
    arguments: type[Arguments] = Arguments
    fallback: Fallback | None = None
    needs: tuple[str, ...] = ()
    masked: bool = True  # False for the firm's published text, where "call 400 820 8820 to reset a PIN" is no secret.


@dataclass(frozen=True)
class Answer:
    text: str
    sources: list[dict[str, Any]] = field(default_factory=list)
    transfer: str | None = None


@dataclass(frozen=True)
class Agent:
    name: str
    prompt: str
    callers: Action
    tools: tuple[Tool, ...] = ()  # The model may call these.
    briefing: tuple[Tool, ...] = ()  # These run first, in order, with their default arguments.
    recalls: bool = False
    customer: Literal["required", "optional", "none"] = "required"
    # Where the exchange is stored. With None, the input is not the customer's words and nothing is learnt from it.
    channel: Literal["advisory", "support"] | None = None
    plain: Callable[[Scope], Answer] | None = None  # The answer without a model.
    settled: Callable[[Scope], bool] | None = None  # Whether the briefing leaves a model nothing to add to that.
    review: Callable[[Scope, str], str | None] | None = None  # A code, if the model's answer may not be given.
