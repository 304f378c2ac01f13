"""Following receipts to their end, with a progress bar."""

from collections.abc import Mapping

import click
from rich.progress import MofNCompleteColumn, Progress

from domain.access.callers import COMMAND_LINE
from domain.delivery import health, receipts
from domain.delivery.waiting import wait_for
from keepbook.output import err

PATIENCE_SECONDS = 20


def progress_bar() -> Progress:
    return Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=err)


def _finish(receipt: str) -> str:
    while True:
        found = wait_for(lambda: receipts.progress(COMMAND_LINE, receipt), _is_final, PATIENCE_SECONDS)
        if _is_final(found):
            return found.status
        report = health.report(COMMAND_LINE)
        waits_on = {step.queue for step in found.steps if step.status == "pending"}
        if not report["relays"] or not all(report["queues"][queue]["workers"] for queue in waits_on):
            raise click.ClickException(
                "Everything is stored, but no relay or worker is alive to process it. "
                "Run `keepbook up --detach` or `keepbook drain`."
            )
        if errors := {step.error for step in found.steps if step.status == "pending" and step.error}:
            err.print(f"Still waiting: {', '.join(sorted(errors))}. Ctrl-C leaves the rest to the workers.")


def _is_final(progress: receipts.Progress) -> bool:
    return progress.status != "pending"


def follow(weights: Mapping[str, int], doing: str) -> int:
    """Wait for each receipt, which stands for so many rows. Returns how many receipts failed."""
    failed = 0
    with progress_bar() as bar:
        task = bar.add_task(doing, total=sum(weights.values()))
        for receipt, rows in weights.items():
            failed += _finish(receipt) == "failed"
            bar.advance(task, rows)
    return failed
