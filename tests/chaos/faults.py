"""What goes wrong."""

import os
import random
import signal
import time
from contextlib import suppress

import psutil
import redis

from keepbook.stack.home import Home
from keepbook.stack.supervisor import Supervisor

LEASE_SECONDS = 3
FIVE_TRIES_SECONDS = 2 + 4 + 8 + 16


class Faults:
    def __init__(self, stack):
        self.supervisor, self.redis_url = Supervisor(Home(stack.home)), stack.env()["KEEPBOOK_REDIS_URL"]

    def plan(self, seed, count):
        """Every kind of fault once, and then more at random up to `count`. The short form has no long outage."""
        draw = random.Random(seed)
        names = sorted(self.supervisor.processes().keys() - {"flower"})
        kills = [("kill", name) for name in names]
        freezes = [("freeze", name) for name in names if name.startswith("worker-")]
        brief = [*kills, ("empty", "redis"), *(freezes if count else [("freeze", "worker-extraction")])]
        plan = brief + [("keep_down", store) for store in ("mysql", "redis", "milvus", "neo4j") if count]
        plan += draw.choices(brief + [("empty", "redis")] * 2, k=max(0, count - len(plan)))
        draw.shuffle(plan)
        return [(kind, name, draw.uniform(0.5, 3)) for kind, name in plan]

    def _pid(self, name):
        while not (pid := self.supervisor.processes()[name]):
            time.sleep(0.1)
        return pid

    def kill(self, name):
        with suppress(ProcessLookupError):
            os.kill(self._pid(name), signal.SIGKILL)

    def empty(self, _):
        while True:
            with suppress(redis.ConnectionError), redis.Redis.from_url(self.redis_url) as client:
                return client.flushall()
            time.sleep(0.1)

    def freeze(self, name):
        parent = psutil.Process(self._pid(name))
        family = [parent, *parent.children(recursive=True)]
        for act in (psutil.Process.suspend, psutil.Process.resume):
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    act(process)
            time.sleep(LEASE_SECONDS + 2 if act is psutil.Process.suspend else 0)

    def keep_down(self, name):
        self._pid(name)
        self.supervisor.stop(name)
        time.sleep(FIVE_TRIES_SECONDS + 5)
        self.supervisor.start(name)
