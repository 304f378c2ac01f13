"""Load chat logs, business records or an export from a file. Running it again doubles nothing."""

from pathlib import Path

import click

from keepbook.importing import following
from keepbook.importing.formats import formats
from keepbook.importing.report import Report
from keepbook.importing.source import Source
from keepbook.output import err, out, step


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--customer", help="The customer of rows that name none.")
@click.option("--wait/--no-wait", default=True, help="Whether to wait until all is searchable.")
def command(file: Path, customer: str | None, wait: bool) -> None:
    source, report = Source(file, customer=customer), Report()
    try:
        format = next(format for format in formats().values() if format.owns(source))
        with step(f"Storing {format.noun}"):
            format.load(source, report)
    except UnicodeDecodeError as error:
        raise click.ClickException(f"{file} is not UTF-8. Save it as UTF-8, and import it again.") from error
    failed = following.follow(report.receipts, "Remembering") if wait and report.receipts else 0
    out.print(f"{report.new} {format.noun} imported, {report.known} already there, {report.refused} lines refused.")
    if failed:
        err.print(f"Some {format.noun} could not be processed. See `keepbook outbox`.")
    raise SystemExit(1 if report.refused or failed else 0)
