"""Load chat logs, business records or an export from a file. Running it again doubles nothing."""

import codecs
from pathlib import Path
from typing import Any

import click

from keepbook import following
from keepbook.importing.formats import format_of, formats
from keepbook.importing.report import Report
from keepbook.importing.source import Source
from keepbook.output import err, out


def _known_encoding(context: click.Context, option: click.Parameter, name: str) -> str:
    try:
        "".encode(name)
        return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name
    except LookupError as error:
        raise click.BadParameter("No such encoding. Try utf-8, utf-16, gb18030 or cp1252.") from error


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--format", "name", type=click.Choice(list(formats())), help="What the file holds, if it does not show.")
@click.option("--customer", help="The customer of rows that name none.")
@click.option("--dates", type=click.Choice(["dmy", "mdy", "ymd"]), help="How to read 01/02/2024 or 01/02/24.")
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark, for 1,234 or 1.234.")
@click.option("--encoding", default="utf-8", show_default=True, callback=_known_encoding)
@click.option("--wait/--no-wait", default=True, help="Whether to wait until all is searchable.")
def command(file: Path, name: str | None, wait: bool, **options: Any) -> None:
    source = Source(file, **options)
    try:
        format = format_of(source, name)
        with err.status(f"Storing {format.noun}") as status:
            report = Report(on_progress=lambda rows: status.update(f"Storing {format.noun}: {rows}"))
            format.load(source, report)
    except UnicodeError as error:
        advice = "Save it as CSV or JSON in UTF-8, or give --encoding: gb18030, utf-16 or cp1252, say."
        raise click.ClickException(
            f"{file} is not {source.encoding.removesuffix('-sig').upper()} text. {advice}"
        ) from error
    failed = following.follow(report.receipts, "Remembering") if wait and report.receipts else 0
    known = f"{report.known} already there or forgotten"
    out.print(f"{report.new} {format.noun} imported, {known}, {report.refused} lines refused.")
    if failed:
        err.print(f"Some {format.noun} could not be processed. See `keepbook outbox`.")
    raise SystemExit(1 if report.refused or failed else 0)
