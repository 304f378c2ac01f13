"""Handle all due events here in the foreground, showing errors in full."""

import logging
import traceback
from collections import Counter

import click

from keepbook import output
from storage.errors import Failure
from tasks.drain import drain


@click.command()
def command() -> None:
    logging.disable()  # Failures are shown below, where their text may be.
    done: Counter[str] = Counter()
    failed: Counter[str] = Counter()
    for batch in drain():
        done[batch.event_type] += batch.count - len(batch.failures)
        failed[batch.event_type] += len(batch.failures)
        for event, error in batch.failures:
            reason = error.code if isinstance(error, Failure) else "".join(traceback.format_exception(error))
            click.echo(f"{batch.event_type} {event.id}: {reason}", err=True)
    if done:
        output.print_table(["event", "done", "not done"], ([name, done[name], failed[name]] for name in done))
    else:
        output.out.print("No event is due.")
    raise SystemExit(1 if failed.total() else 0)
