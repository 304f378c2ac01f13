"""Write all that is held on a customer as JSON, which `keepbook import` takes back."""

import os
from pathlib import Path

import click
import orjson

from domain.access.callers import COMMAND_LINE
from domain.forgetting import portability
from keepbook.output import err


@click.command()
@click.argument("customer")
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="A file, instead of stdout.")
def command(customer: str, output: Path | None) -> None:
    document = portability.export(COMMAND_LINE, customer)
    if not document["tables"]:
        err.print("Nothing is held on this customer. Ids are compared exactly.")
    text = orjson.dumps(document, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    if output is None:
        click.echo(text, nl=False)
        return
    try:
        with open(output, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            if output.is_file():
                output.chmod(0o600)  # A file that was there before keeps its mode when opened.
            file.write(text)
    except OSError as error:
        raise click.FileError(str(output), error.strerror) from error
