"""Who is asking."""

from dataclasses import dataclass

from storage.ledger.customers import Customer

KINDS = ("customer", "visitor", "staff", "application")
ROLES = ("advisor", "risk", "operator", "admin")


@dataclass(frozen=True, slots=True)
class Idempotency:
    key: str
    fingerprint: bytes


@dataclass(frozen=True, slots=True)
class Caller:
    kind: str
    subject: str
    roles: frozenset[str] = frozenset()
    key_id: int | None = None
    key_issuer: str | None = None
    target: str | None = None  # The one customer that a scheduled job works on.
    idempotency: Idempotency | None = None
    looked_up: Customer | None = None  # As they were when this request began. It grants nothing.

    @property
    def identity(self) -> str:
        """Staff 9002 is not customer 9002, so the kind is part of the name."""
        return f"{self.kind}:{self.subject}"


def job(name: str, target: str | None = None) -> Caller:
    return Caller("system", name, target=target)


# Whoever can run the command line holds the ledger's password, so it acts with the firm's own rights.
COMMAND_LINE = Caller("application", "command-line")
COMMAND_LINE_ADMIN = Caller("staff", "command-line", frozenset({"admin"}))
