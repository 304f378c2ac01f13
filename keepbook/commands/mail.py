"""Show the mail gates and cursors, unblock a mailbox, or see an order's whole path."""

import click

from domain.access.callers import Caller
from domain.mail import fetching, gates
from keepbook import output

OPERATOR = Caller("staff", "command-line", frozenset({"operator"}))


@click.group(invoke_without_command=True)
@output.as_json
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    if context.invoked_subcommand is None:
        context.invoke(status, as_json=as_json)


@command.command()
@output.as_json
def status(as_json: bool) -> None:
    """Show the gates, cursors and sender accounts. This is the default."""
    report = gates.status(OPERATOR)
    if as_json:
        output.print_json(report)
        return
    rows = ([name, "open" if gate["open"] else "shut", gate["reason"]] for name, gate in report["gates"].items())
    output.print_table(["gate", "", ""], rows)
    if cursors := report["cursors"]:
        columns = ["id", "mailbox", "status", "last_uid", "trying_uid", "tries", "error"]
        output.print_table(columns, ([cursor[column] for column in columns] for cursor in cursors))
    if accounts := report["accounts"]:
        columns = ["status", "sent_in_last_hour", "hourly_cap", "error"]
        output.print_table(["account", *columns], ([n, *(a[c] for c in columns)] for n, a in accounts.items()))
    output.out.print("\n".join(report["problems"]) or report["summary"])


@command.command()
@click.argument("mailbox", type=int)
def retry(mailbox: int) -> None:
    """Give the mail that blocks MAILBOX, an id as listed, three more tries."""
    fetching.retry(OPERATOR, mailbox)
    output.out.print("The mail will be tried again at the next fetch.")


@command.command()
@click.argument("mailbox", type=int)
def skip(mailbox: int) -> None:
    """Go on past the mail that blocks MAILBOX, an id as listed. That mail stays on the server."""
    fetching.skip(OPERATOR, mailbox)
    output.out.print("The mail is skipped. Fetching goes on after it.")


@command.command()
def demo() -> None:
    """Take a scanned order from a local mailbox to a trade and a confirmation."""
    try:
        from keepbook.demo.mail import play
    except ModuleNotFoundError as error:
        advice = "Install the extras `ocr` and `mail-demo`."
        raise click.ClickException(f"The demo needs {error.name}. {advice}") from error
    play.play()
