"""Print a one-time link that signs the first admin in to the console."""

import os

import click

from domain.access import keys, sessions


@click.command()
@click.option("--key", envvar="KEEPBOOK_ADMIN_KEY", required=True, help="Sign in with this key's rights instead.")
def command(key: str) -> None:
    code = sessions.grant(keys.authenticate(key), "link")
    click.echo(f"{os.environ.get('KEEPBOOK_URL', '')}/console/enter?code={code}")
