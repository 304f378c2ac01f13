"""Print the local stack's URLs and keys, for: eval "$(keepbook env)"."""

import shlex

import click

from keepbook.stack.home import Home


@click.command()
def command() -> None:
    home = Home.current()
    if "ready" not in home.state:
        raise click.ClickException(f"No stack has run in {home.path} yet. Run `keepbook up --detach`.")
    for name, value in home.environment().items():
        click.echo(f"export {name}={shlex.quote(value)}")
