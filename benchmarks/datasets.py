"""The public data sets, read from a folder outside the project."""

from collections.abc import Sequence
from itertools import cycle, groupby, islice
from pathlib import Path
from typing import Any

import click
import orjson

Record = dict[str, Any]


def read(folder: Path, name: str) -> list[Record]:
    path = folder / f"{name}.jsonl"
    if not path.exists():
        raise click.ClickException(f"{path} is missing. Name the folder of the data sets with --data.")
    return [orjson.loads(line) for line in path.read_bytes().splitlines()]


def by_customer(records: Sequence[Record]) -> dict[str, list[Record]]:
    groups: dict[str, list[Record]] = {}
    for record in records:
        groups.setdefault(record["customer_id"], []).append(record)
    return groups


def named(messages: Sequence[Record]) -> list[Record]:
    """With each speaker's name in the text, for a system that searches nothing else."""
    return [m | {"content": f"{m['name']}: {m['content']}"} if "name" in m else m for m in messages]


def history(folder: Path, size: int) -> list[Record]:
    """`size` messages for one customer: LoCoMo's conversations in turn, and again under new ids when they run out."""
    source = read(folder, "locomo.messages")
    return [
        message | {"id": f"m{number}", "conversation_id": f"{message['conversation_id']}-{number // len(source)}"}
        for number, message in enumerate(islice(cycle(source), size))
    ]


def conversations(messages: Sequence[Record]) -> list[Record]:
    """The bodies of `POST /customers/{customer}/messages`, one a conversation."""
    fields = ("id", "role", "name", "content", "created_at")
    return [
        {"conversation_id": id, "messages": [{name: m[name] for name in fields if name in m} for m in own]}
        for id, own in groupby(messages, lambda message: message["conversation_id"])
    ]
