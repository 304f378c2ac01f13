"""Forget a customer's memories by their ids, or erase the whole customer."""

import click

from domain.access.callers import COMMAND_LINE
from domain.delivery import receipts
from domain.forgetting import requests
from keepbook import output
from keepbook.following import follow
from keepbook.parameters import ID
from storage.ledger import customers
from storage.ledger.engine import reading


@click.command()
@click.argument("customer", type=ID)
@click.argument("ids", type=click.IntRange(1, 2**63 - 1), nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Erase all that is held on the customer.")
@click.option("--mode", type=click.Choice(requests.MODES), default="delete", show_default=True)
@click.option("--yes", is_flag=True, help="Do not ask before erasing.")
@click.option("--wait/--no-wait", default=True, help="Whether to wait until every store is clean.")
@output.as_json
def command(
    customer: str, ids: tuple[int, ...], everything: bool, mode: str, yes: bool, wait: bool, as_json: bool
) -> None:
    if bool(ids) == everything:
        raise click.UsageError("Give either the IDS that `keepbook recall` shows, or --all.")
    if everything and not reading(customers.find)(customer).id:
        output.err.print("Nothing is held on this customer. Ids are compared exactly.")
    if everything and not yes:
        click.confirm(f"Erase {output.plain(customer)}? This cannot be undone.", abort=True, err=True)
    done = requests.forget(COMMAND_LINE, customer, ids, mode) if ids else requests.erase(COMMAND_LINE, customer, mode)
    if wait:
        follow({done["receipt"]: 1}, "Cleaning the stores")
    progress = receipts.progress(COMMAND_LINE, done["receipt"])
    if as_json:
        output.print_json({"receipt": progress.id, "status": progress.status, "steps": progress.steps})
    else:
        output.print_table(["step", "store", "status"], ([s.event_type, s.target, s.status] for s in progress.steps))
        output.out.print(f"Hidden from every read. Receipt {progress.id} is {progress.status}.")
    if progress.status == "failed":
        raise click.ClickException("A store could not be cleaned. See `keepbook outbox`.")
