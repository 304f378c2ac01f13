"""JSON log lines that carry the receipt, and never an exception's text: drivers quote the data that they refuse."""

import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

import orjson

from storage.errors import code_of

receipt: ContextVar[str | None] = ContextVar("receipt", default=None)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if current := receipt.get():
            line["receipt"] = current
        if record.exc_info and (error := record.exc_info[1]):
            line["error"] = code_of(error)
            line["stack"] = [f"{f.filename}:{f.lineno} {f.name}" for f in traceback.extract_tb(error.__traceback__)]
        return orjson.dumps(line).decode()


def configure() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for package in ("api", "domain", "storage", "tasks"):
        logging.getLogger(package).setLevel(logging.INFO)
