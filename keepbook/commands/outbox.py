"""List dead events, or retry them."""

import click

from domain.access.callers import COMMAND_LINE_ADMIN
from domain.delivery import upkeep
from keepbook import output


@click.group(invoke_without_command=True)
@output.as_json
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    if context.invoked_subcommand is None:
        context.invoke(list_dead, as_json=as_json)


@command.command("list")
@output.as_json
def list_dead(as_json: bool) -> None:
    """List the 200 events that last ran out of tries. This is the default."""
    dead = upkeep.dead_events(COMMAND_LINE_ADMIN)
    if as_json:
        output.print_json(dead)
    elif dead:
        rows = ([f"{e.outbox}:{e.id}", e.event_type, e.error, f"{e.due_at:%Y-%m-%d %H:%M}"] for e in dead)
        output.print_table(["id", "event", "error", "died (UTC)"], rows)
    else:
        output.out.print("No event is dead.")


@command.command()
@click.argument("ids", nargs=-1)
def retry(ids: tuple[str, ...]) -> None:
    """Retry the dead events with these IDS, as listed, or all of them."""
    parts = [id.partition(":") for id in ids]
    if not all(number.isdecimal() for _, _, number in parts):
        raise click.BadParameter("An id looks like domain_event_outbox:12.", param_hint="IDS")
    count = upkeep.retry(COMMAND_LINE_ADMIN, [(outbox, int(number)) for outbox, _, number in parts] or None)
    output.out.print(f"Events to be tried again: {count}")
