"""Write the ledger to a file, while it is in use."""

from pathlib import Path

import click

from keepbook import backups
from keepbook.output import err


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    backups.back_up(file)
    err.print(f"Wrote {file}. It holds customers' words in clear, and no erasure will reach it.", soft_wrap=True)
