"""Start every server and process, fetching what is missing."""

import os
import signal
import time

import click

from keepbook.output import err
from keepbook.stack import lifecycle
from keepbook.stack.home import Home
from keepbook.stack.supervisor import Supervisor


@click.command()
@click.option("--detach", "-d", is_flag=True, help="Return once all is ready, and leave it running.")
@click.option("--stores-only", is_flag=True, help="Start only the stores, to run the API and workers yourself.")
@click.option("--without", type=click.Choice(lifecycle.OPTIONAL), multiple=True, help="Leave a store out.")
def command(detach: bool, stores_only: bool, without: tuple[str, ...]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    home = Home.current()
    started = lifecycle.up(home, stores_only, without)
    where = "" if stores_only else f" at {os.environ['KEEPBOOK_URL']}"
    try:
        err.print(f"Keepbook is {'up' if started else 'already up'}{where}", soft_wrap=True)
        err.print('For its keys and URLs: eval "$(keepbook env)"')
        if started and not detach:
            err.print("Ctrl-C stops it.")
            while Supervisor(home).pid():
                time.sleep(0.5)
    except KeyboardInterrupt:
        lifecycle.down(home)
