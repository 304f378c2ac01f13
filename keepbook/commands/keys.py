"""Issue, list and revoke keys."""

from datetime import datetime

import click

from domain.access import keys
from domain.access.callers import COMMAND_LINE_ADMIN, KINDS, ROLES
from keepbook import output
from keepbook.parameters import ID, TIME
from storage import clock
from storage.ledger.keys import Key
from storage.ledger.paging import Window


@click.group(invoke_without_command=True)
@output.as_json
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    if context.invoked_subcommand is None:
        context.invoke(list_keys, as_json=as_json)


def _state(key: Key) -> str:
    if key.revoked_at:
        return "revoked"
    if key.expires_at is None:
        return "valid"
    return "expired" if key.expires_at <= clock.now() else f"until {key.expires_at:%Y-%m-%d %H:%M} UTC"


@command.command("list")
@click.option("--limit", type=click.IntRange(1, 100_000), default=200, show_default=True)
@output.as_json
def list_keys(limit: int, as_json: bool) -> None:
    """List keys, newest first. This is the default."""
    page = keys.listed(COMMAND_LINE_ADMIN, Window(limit=limit))
    if as_json:
        output.print_json(page.items)
    else:
        rows = ([k.id, k.kind, k.subject, ", ".join(k.roles), k.issuer, _state(k)] for k in page.items)
        output.print_table(["id", "kind", "subject", "roles", "issued by", "state"], rows)
    if page.next:
        output.err.print("There are older keys. Raise --limit to see them.")


@command.command()
@click.argument("kind", type=click.Choice(KINDS))
@click.argument("subject", type=ID)
@click.option("--role", "roles", type=click.Choice(ROLES), multiple=True, help="For staff. May be repeated.")
@click.option("--expires", type=TIME, help="When it stops working, as in 2030-01-31T18:00.")
@output.as_json
def issue(kind: str, subject: str, roles: tuple[str, ...], expires: datetime | None, as_json: bool) -> None:
    """Issue a key to SUBJECT, and print it alone on standard output."""
    issued = keys.issue(COMMAND_LINE_ADMIN, kind, subject, roles, expires)
    if as_json:
        output.print_json(issued)
    else:
        output.err.print(f"Key {issued.id}, shown this once:")
        click.echo(issued.key)


@command.command()
@click.argument("id", type=click.IntRange(1, 2**63 - 1))
@output.as_json
def revoke(id: int, as_json: bool) -> None:
    """Revoke the key with this ID, at once."""
    keys.revoke(COMMAND_LINE_ADMIN, id)
    if as_json:
        output.print_json({"id": id, "revoked": True})
    else:
        output.out.print(f"Key {id} is revoked.")
