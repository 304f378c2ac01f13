"""Assign customers to a member of staff, or withdraw them."""

import click

from domain.access.callers import COMMAND_LINE_ADMIN
from domain.access.staff import assign, withdraw
from keepbook import output
from keepbook.parameters import ID


@click.command()
@click.argument("staff", type=ID)
@click.argument("customers", type=ID, nargs=-1, required=True)
@click.option("--withdraw", "withdrawn", is_flag=True, help="Take the customers away instead.")
@output.as_json
def command(staff: str, customers: tuple[str, ...], withdrawn: bool, as_json: bool) -> None:
    for customer in customers:
        (withdraw if withdrawn else assign)(COMMAND_LINE_ADMIN, staff, customer)
    if as_json:
        output.print_json({"staff": staff, "customers": customers, "assigned": not withdrawn})
    else:
        done = "Withdrawn from" if withdrawn else "Assigned to"
        output.out.print(output.plain(f"{done} {staff}: {', '.join(customers)}"))
