"""Print the local stack's URLs and keys, for: eval "$(keepbook env)"."""

import os
import shlex

import click

from keepbook.stack.home import Home
from storage.discovery import modules_of


@click.command()
def command() -> None:
    home = Home.current()
    if "ready" not in home.state:
        raise click.ClickException(f"No stack has run in {home.path} yet. Run `keepbook up --detach`.")
    for name, value in home.environment().items():
        click.echo(f"export {name}={shlex.quote(value)}")
    # Another home's URL for a store that this one lacks would stay in the shell, and pass for the user's own.
    for module in modules_of("keepbook.stack.servers"):
        if module.SERVER.setting not in os.environ:
            click.echo(f"export {module.SERVER.setting}=")  # An empty value counts as unset.
