"""Serve a customer's memory to an MCP client, over stdio or streamable HTTP."""

import click

from keepbook_client.mcp import main


# The options are those of the client's own `keepbook-mcp`.
@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(arguments: tuple[str, ...]) -> None:
    main(list(arguments), "keepbook mcp")
