"""How well the built-in rules extract: `python -m benchmarks.extraction [DATA_FOLDER]`."""

import argparse
import json
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from domain.extraction import rules
from domain.extraction.claims import Turn
from domain.vocabulary.current import DEFAULT
from domain.vocabulary.model import Vocabulary, parse

UNSEEN = Path(__file__).with_name("extraction_unseen.jsonl")
NOW = datetime(2026, 7, 1, tzinfo=UTC)

Case = dict[str, Any]


def load(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def remembered(vocabulary: Vocabulary, messages: list[dict[str, str]]) -> dict[str, Any]:
    """The value of each key after a conversation, where what was said later wins."""
    dated = [(datetime.fromisoformat(m["created_at"]) if "created_at" in m else NOW, m) for m in messages]
    values, previous = {}, ""
    for said_at, message in sorted(dated, key=lambda pair: pair[0]):
        if message["role"] == "user":
            claims = rules.extract(vocabulary, Turn(message["content"], said_at, previous))
            values |= {claim.key: claim.value for claim in claims}
        previous = message["content"]
    return values


def judge(vocabulary: Vocabulary, case: Case) -> tuple[list[str], list[str], list[str]]:
    """The keys that came out right, wrong and missing. What the case allows counts neither way."""
    values, expected = remembered(vocabulary, case["messages"]), case["expect"]
    right = [
        key for key, value in values.items() if key in expected and ("*" in expected[key] or value in expected[key])
    ]
    pairs = {key: f"{key}={json.dumps(value).strip(chr(34))}" for key, value in values.items() if key not in right}
    wrong = [pair for key, pair in pairs.items() if key not in case["allow"] and pair not in case["allow"]]
    return right, wrong, [key for key in expected if key not in right]


def score(vocabulary: Vocabulary, cases: Iterable[Case]) -> dict[str, Any]:
    judged = [judge(vocabulary, case) for case in cases]
    right, wrong, missed = (sum(len(each[place]) for each in judged) for place in range(3))
    rates = {"precision": right / max(right + wrong, 1), "recall": right / max(right + missed, 1)}
    return rates | {"cases": len(judged), "right": right, "wrong": wrong, "missed": missed}


def measure(data_folder: Path | str | None = None) -> dict[str, Any]:
    """Scores on the unseen cases and, given the data folder, how many banking questions leave a memory."""
    vocabulary = parse(DEFAULT.read_text("utf-8"))
    result = score(vocabulary, load(UNSEEN))
    if data_folder is not None:
        lines = (Path(data_folder) / "banking77.txt").read_text("utf-8").splitlines()
        noisy = sum(bool(rules.extract(vocabulary, Turn(line, NOW))) for line in lines)
        result |= {"banking_lines": len(lines), "banking_with_memory": noisy}
    return result


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", nargs="?", type=Path, help="the folder that holds banking77.txt")
    print(json.dumps(measure(parser.parse_args().data_folder), indent=2))
