"""What the server answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any, Self


@dataclass(frozen=True)
class Model:
    @classmethod
    def of(cls, reply: Mapping[str, Any]) -> Self:
        """Fields that a newer server adds are left out."""
        known = {f.name: reply[f.name] for f in fields(cls) if f.name in reply}
        times = {name: datetime.fromisoformat(at) for name, at in known.items() if name.endswith("_at") and at}
        return cls(**known | times)


@dataclass(frozen=True)
class Memory(Model):
    id: int
    key: str
    value: Any
    content: str
    confidence: float
    status: str
    version: int
    evidence_count: int
    details: dict[str, Any] = field(default_factory=dict)
    last_said_at: datetime | None = None
    expires_at: datetime | None = None
    score: float | None = None  # From `recall`.
    evidence: list[dict[str, Any]] = field(default_factory=list)  # From `memory`, as is `history`.
    history: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class Message(Model):
    id: str
    role: str
    content: str
    created_at: datetime
    conversation_id: str | None = None
    name: str | None = None
    superseded: bool = False
    score: float | None = None


@dataclass(frozen=True)
class Recall:
    memories: list[Memory]
    messages: list[Message]
    degraded: list[str]


@dataclass(frozen=True)
class Context(Model):
    text: str
    tokens: int
    sources: list[dict[str, Any]]
    degraded: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Profile(Model):
    version: int
    investor_type: str | None
    fields: dict[str, Any]


@dataclass(frozen=True)
class Receipt(Model):
    id: str
    status: str = "pending"
    steps: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class Run(Model):
    id: str
    status: str
    output: dict[str, Any] | None = None
    error: Any = None


@dataclass(frozen=True)
class Identity(Model):
    kind: str
    subject: str
    roles: list[str]


@dataclass(frozen=True)
class IssuedKey(Model):
    id: int
    key: str = field(repr=False)
