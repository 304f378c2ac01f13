"""What became of a file's rows."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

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

    def note(self, text: str) -> None:
        err.print(plain(text), soft_wrap=True)
