"""Start the stack if it is down, and show what Keepbook does."""

import os
import shlex
import shutil
import sys
from pathlib import Path

import click

from keepbook.demo.stage import Stage
from keepbook.output import out
from keepbook.stack import lifecycle
from keepbook.stack.home import Home
from storage.discovery import modules_of


@click.command()
def command() -> None:
    lifecycle.up(Home.current())
    stage = Stage()
    for scene in sorted(modules_of("keepbook.demo.scenes"), key=lambda scene: scene.ORDER):
        scene.play(stage)
    keepbook = "keepbook" if shutil.which("keepbook") else shlex.quote(str(Path(sys.executable).with_name("keepbook")))
    stage.heading("Where to go next")
    for what, where in {
        "The API": f"{stage.url}/docs",
        "The queues": f"{os.environ['KEEPBOOK_FLOWER_URL']} (the login is KEEPBOOK_FLOWER_LOGIN)",
        "Keys and URLs": f'eval "$({keepbook} env)"',
        "To stop": f"{keepbook} down",
    }.items():
        out.print(f"  {what:<14} {where}", soft_wrap=True)
