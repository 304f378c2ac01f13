"""A run's rows as a table, as JSON and in the docs."""

import os
import platform
import re
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

import orjson
import psutil

from benchmarks.results import Row

HEADERS = ("Measure", "Keepbook", "Baseline", "Times better", "Target", "Result", "Note")
_RESULTS = re.compile(r"(?<=<!-- results -->\n).*?(?=<!-- /results -->)", re.DOTALL)


def figure(value: float, unit: str = "") -> str:
    return f"{value:,.0f} {unit}".strip() if value >= 100 else f"{value:.3g} {unit}".strip()


def cells(row: Row) -> tuple[str, ...]:
    baseline = "" if row.baseline is None else f"{figure(row.baseline, row.unit)} ({row.baseline_name})"
    advantage = "" if row.advantage is None else f"{row.advantage:.2f}×"
    result = {True: "met", False: "missed", None: ""}[row.met]
    return row.measure, figure(row.value, row.unit), baseline, advantage, row.target, result, row.note


def machine() -> str:
    memory = psutil.virtual_memory().total / 2**30
    return f"{os.cpu_count()} {platform.machine()} cores, {memory:.0f} GB, {platform.system()}"


def write_json(path: Path, rows: Sequence[Row], smoke: bool) -> None:
    listed = [asdict(row) | {"advantage": row.advantage, "target": row.target, "met": row.met} for row in rows]
    run = {"time": datetime.now(UTC), "machine": machine(), "smoke": smoke, "rows": listed}
    path.write_bytes(orjson.dumps(run, option=orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY))


def read_json(path: Path) -> list[Row]:
    saved = orjson.loads(path.read_bytes())["rows"] if path.exists() else []
    return [Row(**{name: row[name] for name in Row.__dataclass_fields__}) for row in saved]


def write_docs(page: Path, rows: Sequence[Row]) -> None:
    lines = [f"| {' | '.join(line)} |" for line in (HEADERS, ["---"] * len(HEADERS), *map(cells, rows))]
    chart = "![Keepbook beside Mem0](benchmarks.svg)"
    text = f"Measured with `make bench` on {machine()}.\n\n{chart}\n\n" + "\n".join(lines) + "\n"
    page.write_text(_RESULTS.sub(lambda _: text, page.read_text("utf-8")), "utf-8")
