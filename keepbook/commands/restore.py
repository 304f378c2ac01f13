"""Load a backup into a ledger that holds no customers."""

from pathlib import Path

import click

from keepbook import backups, setup
from keepbook.output import err, step


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    with step("Restoring the ledger"):
        backups.restore(file)
        setup.migrate()
    err.print("Restored. Now run `keepbook rebuild`, and repeat any erasure made since the backup.")
