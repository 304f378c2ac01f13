"""What the stack is made of."""

from collections.abc import Callable
from dataclasses import dataclass, field

from keepbook.stack.home import Home


@dataclass(frozen=True)
class Process:
    name: str
    command: list[str]
    is_ready: Callable[[], bool]
    variables: dict[str, str] = field(default_factory=dict)  # Settings that tell other processes where this one is.


@dataclass(frozen=True)
class Server:
    """A store that runs locally, unless `setting` names another."""

    setting: str
    prepare: Callable[[Home], Process]  # Fetches and configures it.
