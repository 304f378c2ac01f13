"""Many customers, quickly. One goes through the real pipeline, and the others are copies, with random vectors."""

import numpy as np
import sqlalchemy as sa

from benchmarks.harness import Bench
from storage import vectors
from storage.ledger.engine import Reader, Transaction, reading, transactional
from storage.ledger.tables import all_tables
from storage.models.embedder import embedder, unit

SAID = [
    "我是保守型",
    "I like index funds.",
    "The statement for March has not arrived.",
    "下周我要去杭州出差",
    "Could you explain the fees on that product?",
    "孩子的学校开学了",
    "My flight home was delayed by three hours.",
    "请把资料再发一遍",
    "We are repainting the kitchen this month.",
    "好的，谢谢",
]
# The tables that are copied, in order. A copy's ids are the original's plus STRIDE times its number.
TABLES = ("customers", "conversations", "episodes", "messages", "memory_unit", "memory_evidence", "user_facts")
STRIDE = 101  # Odd, or the copies would crowd into some of the vector partitions.
STEP = 2000


@transactional
def _copy(tx: Transaction, first: int, last: int) -> None:
    numbers = f"JSON_TABLE('{list(range(first, last))}', '$[*]' COLUMNS (n BIGINT PATH '$')) numbers"
    for table in (all_tables().tables[name] for name in TABLES):
        columns = [column for column in table.c if column.computed is None]
        values = [f"`{c.name}` + n * {STRIDE}" if c.primary_key or c.foreign_keys else f"`{c.name}`" for c in columns]
        if table.name == "customers":
            values[1] = "CONCAT('c', n)"
        names = ", ".join(f"`{column.name}`" for column in columns)
        source = f"FROM {numbers} STRAIGHT_JOIN {table.name} WHERE id < {STRIDE} ORDER BY n, id"
        tx.execute(sa.text(f"INSERT INTO {table.name} ({names}) SELECT {', '.join(values)} {source}"))


@reading
def _memories(db: Reader, first: int, last: int) -> list[tuple[int, int]]:
    query = sa.text("SELECT id, customer_id FROM memory_unit WHERE id BETWEEN :first AND :last")
    return [(id, owner) for id, owner in db.execute(query, {"first": first * STRIDE, "last": last * STRIDE})]


def _project(first: int, last: int) -> None:
    """Straight into Milvus, a partition a call: the pipeline would take a call for each customer."""
    collection = vectors.MEMORIES
    with vectors.connection() as client:
        (original, *_) = client.query(collection.name, filter="owner == 1", output_fields=["model"])
        partitions: dict[str, list[dict[str, object]]] = {}
        for id, owner in _memories(first, last):
            row = {"id": id, "owner": owner, "model": original["model"]}
            partitions.setdefault(collection.partition(owner), []).append(row)
        for name, rows in partitions.items():
            if not client.has_partition(collection.name, name):
                client.create_partition(collection.name, name)
            made = unit(np.random.default_rng(first).standard_normal((len(rows), embedder().size), np.float32))
            data = [row | {"vector": vector} for row, vector in zip(rows, made.tolist(), strict=True)]
            client.insert(collection.name, data, partition_name=name, timeout=300)
        client.flush(collection.name, timeout=300)


def populate(bench: Bench, customers: int) -> None:
    """Fill an empty stack with customers `c0`, `c1` and so on, who have each said `SAID`."""
    messages = [{"role": "user", "content": text, "created_at": "2025-01-01T09:00:00Z"} for text in SAID]
    bench.api.finish([bench.api.post("/customers/c0/messages", {"conversation_id": "chat", "messages": messages})])
    bench.rest()
    for first in range(1, customers, STEP):
        _copy(first, min(first + STEP, customers))
    _project(1, customers)
