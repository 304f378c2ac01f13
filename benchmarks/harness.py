"""What every part is given: a running stack in a scratch home, clients for it, and Mem0 when it asks."""

import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path

from benchmarks import datasets
from benchmarks.client import Client
from benchmarks.peer.session import Peer, start_peers
from domain.memory import episodes
from keepbook.stack import lifecycle
from keepbook.stack.home import Home, forget_generated
from keepbook.stack.supervisor import Supervisor

KEPT_SETTINGS = ("KEEPBOOK_CACHE_DIR", "KEEPBOOK_CONDA_CHANNEL")


class Bench:
    """This process has the stack's settings too, so a part may use the ledger to set its scene."""

    def __init__(self, home: Home, data: Path, smoke: bool, cleanup: ExitStack) -> None:
        self.home, self.data, self.smoke, self.cleanup = home, data, smoke, cleanup
        self.supervisor = Supervisor(home)
        self.admin = Client(os.environ["KEEPBOOK_URL"], os.environ["KEEPBOOK_ADMIN_KEY"])
        self.api = self.admin.issue("application", "bench")

    def size(self, full: int, smoke: int) -> int:
        return smoke if self.smoke else full

    @cached_property
    def peers(self) -> list[Peer]:
        """Mem0, once on each of its stores."""
        return start_peers(self.home, self.data, self.cleanup)

    def load(self, customer: str, messages: Sequence[datasets.Record]) -> None:
        """Post messages, a conversation a request, and wait until all that they cause is done."""
        path = f"/customers/{customer}/messages"
        self.api.finish([self.api.post(path, body) for body in datasets.conversations(messages)][::-1])

    def settle(self) -> None:
        """Wait until no queue has work left, so that one part's backlog is not in the next one's timings."""
        while any(queue["backlog"] for queue in self.admin.get("/status")["queues"].values()):
            time.sleep(0.25)

    def rest(self) -> None:
        """Cut the episodes of what was loaded, which beat would otherwise do in the middle of a timing."""
        episodes.cut()
        self.settle()

    @contextmanager
    def paused(self, process: str) -> Iterator[None]:
        self.supervisor.stop(process)
        try:
            yield
        finally:
            self.supervisor.start(process)


@contextmanager
def running(data: Path, smoke: bool) -> Iterator[Bench]:
    """Default settings, whatever the shell has set: a run must never write to somebody's real stores."""
    forget_generated()
    for name in [name for name in os.environ if name.startswith("KEEPBOOK_") and name not in KEPT_SETTINGS]:
        del os.environ[name]
    with ExitStack() as cleanup:
        home = Home(Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="keepbook-bench-"))))
        cleanup.callback(lifecycle.down, home)
        lifecycle.up(home)
        yield Bench(home, data, smoke, cleanup)
