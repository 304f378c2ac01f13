"""What `keepbook export` wrote."""

from api.routes.forgetting import ExportSchema
from domain.forgetting import portability
from keepbook.importing.formats import Format
from keepbook.importing.report import Report
from keepbook.importing.source import Source


def owns(source: Source) -> bool:
    return source.first.get("format") == portability.FORMAT


def load(source: Source, report: Report) -> None:
    with report.checking("The export"):
        found = ExportSchema().load(source.first | ({"customer_id": source.customer} if source.customer else {}))
        restored = portability.restore(found["customer_id"], found["exported_at"], found["tables"], found["subjects"])
        report.add(restored.rows, restored.rows if restored.receipt else 0, restored.receipt)


FORMAT = Format("export", "rows", "what `keepbook export` writes", owns, load)
