"""Bring the ledger's schema up to date, and fetch the embedding model. `up` does this by itself."""

import click

from keepbook import setup
from keepbook.output import step
from keepbook.stack import packages


@click.command()
def command() -> None:
    setup.check_settings()
    packages.install_embedder()
    with step("Migrating the ledger"):
        setup.migrate()
