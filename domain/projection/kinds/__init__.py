"""What `keepbook rebuild` and the reconciliation job keep in line with the ledger. Each module has `PROJECTIONS`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from storage.discovery import modules_of
from storage.vectors import Collection

END = 2**62  # Past every id.


@dataclass(frozen=True)
class Batch:
    through: int  # The last id that it covered, or `END`.
    repaired: int


@dataclass(frozen=True)
class Projection:
    """`repair(after, anew)` covers a bounded run of ids after `after`, in transactions of its own.

    It adds what is missing or was made by another model, and removes what is extra. With `anew`, as in a rebuild, it
    also overwrites what seems right. It never removes what should stay, so that readers see no gap.
    """

    name: str
    repair: Callable[[int, bool], Batch]
    store: Literal["milvus", "neo4j"] | None = None  # Left out while this is not configured.
    collection: Collection | None = None  # Made anew by a rebuild when the model's size has changed.
    routine: bool = True  # Whether the reconciliation job covers it.


def reach(ids: Sequence[int], limit: int) -> int:
    """How far a page of ids reaches. The last one covers all the rest, where only extras can be."""
    return ids[-1] if len(ids) == limit else END


def projections() -> list[Projection]:
    return [projection for module in modules_of(__name__) for projection in module.PROJECTIONS]
