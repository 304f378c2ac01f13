"""The files that `keepbook import` reads. Each module here has a `FORMAT`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import click

from keepbook.importing.report import Report
from keepbook.importing.source import Source
from keepbook.importing.tables import Table
from storage.discovery import modules_of


@dataclass(frozen=True)
class Format:
    """`owns` says from `source.first` or `source.document` whether a file is of this format; `load` stores it."""

    name: str  # As `--format` takes it.
    noun: str  # What the summary counts, in the plural.
    owns: Callable[[Source], bool]
    load: Callable[[Source, Report], None]
    rank: int = 0  # Formats are asked lowest first. Tables, which are known by their columns alone, have 10 or more.
    table: Table | None = None

    @classmethod
    def of_table(cls, name: str, table: Table, load: Callable[[Source, Report], None], rank: int) -> Self:
        return cls(name, name, table.owns, load, rank, table)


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
    tables = {format.name: format.table for format in candidates if format.table}
    name = max(tables, key=lambda name: tables[name].required - len(tables[name].lacks(source)))
    if not (lacking := tables[name].lacks(source)):
        return f"Cannot tell what this file holds. If it is {name}, give --format {name}."
    if len(lacking) == tables[name].required and len(tables) > 1:
        needs = "; ".join(f"{name}: {', '.join(table.lacks(source))}" for name, table in tables.items())
        return f"Found no rows under a header that names the needed columns ({needs})."
    return f"To be read as {name}, the file needs rows with these columns too: {', '.join(lacking)}."
