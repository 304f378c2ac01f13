"""Chat logs."""

from domain.access.callers import COMMAND_LINE
from domain.conversations import intake
from domain.errors import Problem
from keepbook.importing import messages
from keepbook.importing.formats import Format
from keepbook.importing.report import Report
from keepbook.importing.source import Source


def load(source: Source, report: Report) -> None:
    for batch in messages.batches(source.lines(), lambda line, reason: report.refuse(f"Line {line}", reason)):
        try:
            ids = intake.post(COMMAND_LINE, batch.customer, batch.conversation, batch.drafts, batch.channel)
        except Problem as problem:
            report.refuse(f"Line {batch.first_line}", problem.detail)
        else:
            report.add(len(batch.drafts), ids["stored"], ids["receipt"])


FORMAT = Format("messages", "messages", lambda source: True, load, rank=20)
