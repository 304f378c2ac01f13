"""Show each store, queue and process. Exits with 1 when nothing is running."""

from typing import Any

import click

from domain.delivery import health
from keepbook import output
from keepbook.stack.home import Home
from keepbook.stack.supervisor import Supervisor


def _print(report: dict[str, Any]) -> None:
    stores = report["stores"].items()
    output.print_table(["store", "status", ""], ([name, s["status"], s.get("reason")] for name, s in stores))
    if report["queues"]:
        columns = ["workers", "backlog", "oldest_age", "dead"]
        rows = ([name, *(queue[column] for column in columns)] for name, queue in report["queues"].items())
        output.print_table(["queue", "workers", "backlog", "oldest (s)", "dead"], rows)
    if report["processes"]:
        output.print_table(["process", "pid"], ([name, pid or "down"] for name, pid in report["processes"].items()))
    if mail := report.get("mail"):
        output.out.print(mail["summary"])
    output.out.print("\n".join(report["problems"]) or "All is well.")


@click.command()
@output.as_json
def command(as_json: bool) -> None:
    report = {**health.snapshot(), "processes": Supervisor(Home.current()).processes()}
    (output.print_json if as_json else _print)(report)
    if report["status"] == "down" and not report["processes"]:
        raise SystemExit(1)
