"""A file to import."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import click
import orjson

MAX_DOCUMENT_BYTES = 256 << 20
_BEFORE_ITEM = re.compile(r"\s*[\[,]\s*")


@dataclass
class Source:
    path: Path
    encoding: str = "utf-8-sig"
    customer: str | None = None  # For rows that name none.
    dates: str | None = None  # dmy or mdy
    decimal: str | None = None  # point or comma
    json_fault: str | None = None  # Why a file that opens like JSON is no `document`.

    def lines(self) -> Iterator[str]:
        with self.path.open(encoding=self.encoding, newline="") as file:
            yield from file

    @cached_property
    def document(self) -> Any:
        """The file's value if it is one JSON object or array, else None."""
        lines = (line for line in self.lines() if line.strip())
        opening = next(lines, "").lstrip()
        if not opening.startswith(("{", "[")):
            return None
        with suppress(orjson.JSONDecodeError):
            value = orjson.loads(opening)
            return None if next(lines, None) else value
        if self.path.stat().st_size > MAX_DOCUMENT_BYTES:
            raise click.ClickException(f"A JSON file may have {MAX_DOCUMENT_BYTES >> 20} MB. Save it as JSON Lines.")
        try:
            return orjson.loads("".join(self.lines()))
        except orjson.JSONDecodeError as error:
            self.json_fault = f"Line {error.lineno}: not valid JSON at character {error.colno}."
        return None

    @cached_property
    def item_lines(self) -> list[int]:
        """The line on which each item starts, if `document` is an array. orjson gives no positions."""
        text, decoder, lines = "".join(self.lines()), json.JSONDecoder(), list[int]()
        line, start, end = 1, 0, 0
        with suppress(ValueError, RecursionError):  # The array is empty, or deeper than this decoder goes.
            while gap := _BEFORE_ITEM.match(text, end):
                line, start = line + text.count("\n", start, gap.end()), gap.end()
                _, end = decoder.raw_decode(text, start)
                lines.append(line)
        return lines

    def place_of_item(self, index: int) -> str:
        lines = self.item_lines
        return f"Item {index + 1} (line {lines[index]})" if index < len(lines) else f"Item {index + 1}"

    @cached_property
    def first(self) -> dict[str, Any]:
        """A JSON file's object, the first object of its array, or the first in JSON Lines. Empty for other files."""
        if self.document is not None:
            values = self.document if isinstance(self.document, list) else [self.document]
            return next((value for value in values if isinstance(value, dict)), {})
        for line, _ in zip(self.lines(), range(50), strict=False):
            with suppress(orjson.JSONDecodeError):
                if isinstance(value := orjson.loads(line), dict):
                    return value
        return {}
