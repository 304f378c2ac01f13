"""What commands print: results on standard output, progress and errors on standard error."""

import re
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import click
import orjson
from pydantic import ValidationError
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from domain.errors import Problem
from storage.errors import NotConfigured, Unavailable

out = Console(highlight=False, markup=False, emoji=False)
err = Console(highlight=False, markup=False, emoji=False, stderr=True)

UNFOLDED = 100_000

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")


def print_json(value: object) -> None:
    click.echo(orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_UTC_Z))


def plain(value: object) -> str:
    """Stored text as text: a control character in it must not steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", "" if value is None else str(value))


def print_table(headers: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        table.add_column(header, overflow="fold", no_wrap=not table.columns)
    for row in rows:
        table.add_row(*(Text(plain(cell)) for cell in row))
    if not out.is_terminal:  # A file or a pipe has no edge to fold at.
        out.width = UNFOLDED
    out.print(table)
    out.print()


@contextmanager
def step(doing: str) -> Iterator[None]:
    started = time.monotonic()
    if not err.is_terminal:
        err.print(f"{doing} ...", soft_wrap=True)
    with err.status(Text(doing)):
        yield
    if err.is_terminal:
        err.print(f"{doing}: done in {time.monotonic() - started:.0f} s")


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn the failures that a user can mend into one line without a traceback."""
    try:
        yield
    except Problem as error:
        raise click.ClickException(error.detail) from error
    except NotConfigured as error:
        advice = f"Run `keepbook up --detach`, or set KEEPBOOK_{error.store.upper()}_URL."
        raise click.ClickException(f"There is no {error.store} to use. {advice}") from error
    except Unavailable as error:
        raise click.ClickException(f"{error.store} does not answer. Is the stack up? See `keepbook status`.") from error
    except ValidationError as error:
        wrong = (f"KEEPBOOK_{'_'.join(map(str, e['loc'])).upper()}: {e['msg']}." for e in error.errors())
        raise click.ClickException(" ".join(wrong)) from error
