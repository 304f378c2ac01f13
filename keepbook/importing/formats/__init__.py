"""The files that `keepbook import` reads. Each module here has a `FORMAT`."""

from collections.abc import Callable
from dataclasses import dataclass

from keepbook.importing.report import Report
from keepbook.importing.source import Source
from storage.discovery import modules_of


@dataclass(frozen=True)
class Format:
    """`owns` says from `source.first` or `source.document` whether a file is of this format; `load` stores it."""

    name: str  # As `--format` takes it.
    noun: str  # What the summary counts, in the plural.
    owns: Callable[[Source], bool]
    load: Callable[[Source, Report], None]
    rank: int = 0  # Formats are asked lowest first. Tables, which are known by their columns alone, have 10 or more.


def formats() -> dict[str, Format]:
    found: list[Format] = [module.FORMAT for module in modules_of(__name__)]
    return {format.name: format for format in sorted(found, key=lambda format: format.rank)}
