"""The files that `keepbook import` reads. Each module here has a `FORMAT`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import click

from keepbook.importing import records
from keepbook.importing.report import Report
from keepbook.importing.source import Source
from keepbook.importing.tables import Table
from keepbook.importing.values import LONGEST
from keepbook.output import plain
from storage.discovery import modules_of

MOST_FIELDS = 10


@dataclass(frozen=True)
class Format:
    """`owns` says from `source.first` or `source.document` whether a file is of this format; `load` stores it."""

    name: str  # As `--format` takes it.
    noun: str  # What the summary counts, in the plural.
    known_by: str  # For somebody whose file has no format.
    owns: Callable[[Source], bool]
    load: Callable[[Source, Report], None]
    rank: int = 0  # Formats are asked lowest first. Tables, which are known by their columns alone, have 10 or more.
    table: Table | None = None

    @classmethod
    def of_table(cls, name: str, table: Table, load: Callable[[Source, Report], None], rank: int) -> Self:
        return cls(name, name, f"rows with {', '.join(table.required)}", table.owns, load, rank, table)


def formats() -> dict[str, Format]:
    found: list[Format] = [module.FORMAT for module in modules_of(__name__)]
    return {format.name: format for format in sorted(found, key=lambda format: format.rank)}


def format_of(source: Source, name: str | None = None) -> Format:
    """The format called `name`, or else the first that owns the file."""
    candidates = [formats()[name]] if name else list(formats().values())
    for format in candidates:
        if (not format.table or format.table.owns(source)) if name else format.owns(source):
            return format
    raise click.ClickException(source.json_fault or _what_is_missing(source, candidates))


def _what_is_missing(source: Source, candidates: list[Format]) -> str:
    """A format is named alone only if it was asked for, or if the file has most of the columns that it needs."""
    tables = {format.name: format.table for format in candidates if format.table}
    name = max(tables, key=lambda name: 1 - len(tables[name].lacks(source)) / len(tables[name].required))
    if not (lacking := tables[name].lacks(source)):
        return f"Cannot tell what this file holds. If it is {name}, give --format {name}."
    if len(tables) == 1 or 2 * len(lacking) < len(tables[name].required):
        return f"To be read as {name}, the file needs rows with these columns too: {', '.join(lacking)}."
    taken = (f"  {format.name}: {format.known_by}" for format in candidates)
    return "\n".join([f"This file is in no format that can be imported. {_found_in(source)} The formats are:", *taken])


def _found_in(source: Source) -> str:
    if not records.is_json(source):
        return "Found no rows under a header that names the needed columns."
    fields = ", ".join(plain(name)[:LONGEST] for name in list(source.first)[:MOST_FIELDS])
    return f"It is JSON with the fields {fields}." if fields else "It is JSON without records."
