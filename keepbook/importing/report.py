"""What became of a file's rows."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from marshmallow import ValidationError

from api.problems import field_errors
from domain.errors import Problem
from keepbook.importing.values import Unreadable
from keepbook.output import err, plain


@dataclass
class Report:
    new: int = 0
    known: int = 0
    refused: int = 0
    receipts: Counter[str] = field(default_factory=Counter)  # How many new rows each stands for.
    on_progress: Callable[[int], None] = lambda rows: None

    def add(self, read: int, new: int, receipt: str | None = None) -> None:
        """Count rows that went in, of which `new` were not there before. The command then waits for `receipt`."""
        self.new += new
        self.known += read - new
        if receipt and new:
            self.receipts[receipt] += new
        self.on_progress(self.new + self.known)

    def refuse(self, where: str, reason: str) -> None:
        """Name a row that stays out, as in `refuse("Line 7", "content: Missing.")`."""
        self.refused += 1
        self.note(f"{where}: {reason}")

    @contextmanager
    def checking(self, where: str) -> Iterator[None]:
        """Refuse the row if the block finds fault with it."""
        try:
            yield
        except ValidationError as error:
            self.refuse(where, " ".join(f"{name}: {why}" for name, why in field_errors(error.messages)))
        except (Unreadable, Problem) as error:
            self.refuse(where, str(error))

    def note(self, text: str) -> None:
        err.print(plain(text), soft_wrap=True)
