"""Load messages from a file, and follow them through the pipeline. Running it again doubles nothing."""

from pathlib import Path

import click

from domain.access.callers import COMMAND_LINE
from domain.conversations import intake
from domain.errors import Problem
from keepbook.importing import following, messages
from keepbook.output import err, out, plain


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--wait/--no-wait", default=True, help="Whether to wait until the messages are searchable.")
def command(file: Path, wait: bool) -> None:
    problems, read, stored = [], 0, {}

    def complain(line: int, reason: str) -> None:
        problems.append(line)
        err.print(f"Line {line}: {plain(reason)}", soft_wrap=True)

    try:
        with following.progress_bar() as bar, bar.open(file, "r", encoding="utf-8-sig", description="Storing") as lines:
            for batch in messages.batches(lines, complain):
                try:
                    ids = intake.post(COMMAND_LINE, batch.customer, batch.conversation, batch.drafts, batch.channel)
                except Problem as problem:
                    complain(batch.first_line, problem.detail)
                else:
                    read += len(batch.drafts)
                    stored[ids["receipt"]] = ids["stored"]
    except UnicodeDecodeError as error:
        raise click.ClickException(f"{file} is not UTF-8. Save it as UTF-8, and import it again.") from error
    new = sum(stored.values())
    failed = following.follow(stored, "Remembering") if wait and new else 0
    out.print(f"{new} messages imported, {read - new} already there, {len(problems)} lines refused.")
    if failed:
        err.print("Some messages could not be processed. See `keepbook outbox`.")
    raise SystemExit(1 if problems or failed else 0)
