"""Stop every server and process. The data stays."""

import click

from keepbook.output import err
from keepbook.stack import lifecycle
from keepbook.stack.home import Home


@click.command()
def command() -> None:
    err.print("Keepbook is down." if lifecycle.down(Home.current()) else "Keepbook was not running.")
