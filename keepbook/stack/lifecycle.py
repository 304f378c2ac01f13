"""Starting and stopping the local stack."""

import os
import time
from collections.abc import Sequence

import click
from filelock import FileLock

from keepbook import setup
from keepbook.output import step
from keepbook.stack import packages
from keepbook.stack.home import Home, forget_generated
from keepbook.stack.parts import Process
from keepbook.stack.services import services
from keepbook.stack.supervisor import Supervisor
from storage.discovery import modules_of
from storage.settings import settings

START_SECONDS = 240
MOST_RESTARTS = 3
OPTIONAL = ("neo4j", "milvus")


def _turn(home: Home) -> FileLock:
    """One `up` or `down` at a time in a home; a second one waits, and then finds the work done."""
    home.create()
    return FileLock(home.path / "lock")


def up(home: Home, stores_only: bool = False, without: Sequence[str] = ()) -> bool:
    """Start what is down, and return once all is ready. Returns whether anything had to be started."""
    with _turn(home):
        home.reload()
        supervisor = Supervisor(home)
        running = supervisor.processes()
        complete = home.state.get("ready") and (stores_only or "api" in running)
        if complete and running and all(running.values()):
            home.enter()
            settings.cache_clear()
            return False
        supervisor.shutdown()
        try:
            _start(home, supervisor, stores_only, without)
        except BaseException:  # Ctrl-C too: a failed start leaves nothing running.
            supervisor.shutdown()
            raise
        return True


def down(home: Home) -> bool:
    """Stop everything. Returns whether anything was running."""
    if not home.path.exists():
        return False
    with _turn(home):
        supervisor = Supervisor(home)
        if not supervisor.pid():
            return False
        with step("Stopping"):
            supervisor.shutdown()
        return True


def _left_out() -> set[str]:
    names = set(os.environ.get("KEEPBOOK_WITHOUT", "").lower().replace(",", " ").split())
    if not names <= set(OPTIONAL):
        raise click.ClickException(f"KEEPBOOK_WITHOUT may name only {' and '.join(OPTIONAL)}.")
    return names


def _start(home: Home, supervisor: Supervisor, stores_only: bool, without: Sequence[str]) -> None:
    forget_generated()
    settings.cache_clear()
    setup.check_settings()
    given = {name: value for name, value in os.environ.items() if name.startswith("KEEPBOOK_") and value}
    ours = [] if stores_only else services(home)
    servers = [module.SERVER for module in modules_of("keepbook.stack.servers")]
    absent = {*given, *(f"KEEPBOOK_{store.upper()}_URL" for store in (*without, *_left_out()))}
    stores = [server.prepare(home) for server in servers if server.setting not in absent]
    packages.install_embedder()
    made = {name: value for process in (*stores, *ours) for name, value in process.variables.items()}
    home.state |= {"given": given, "environment": {n: v for n, v in made.items() if n not in given}, "ready": False}
    home.enter()
    settings.cache_clear()
    supervisor.launch(stores, ours)
    supervisor.start(*(store.name for store in stores))
    _await(home, supervisor, [store for store in stores if store.name in ("mysql", "redis")])
    with step("Migrating the ledger"):
        setup.migrate()
    supervisor.start(*(process.name for process in ours))
    _await(home, supervisor, [*(store for store in stores if store.name not in ("mysql", "redis")), *ours])
    home.state["ready"] = True
    home.save()


def _await(home: Home, supervisor: Supervisor, processes: Sequence[Process]) -> None:
    if not processes:
        return
    deadline = time.monotonic() + START_SECONDS
    pids: dict[str, set[int]] = {process.name: set() for process in processes}
    with step(f"Starting {', '.join(pids)}"):
        waiting = list(processes)
        while waiting:
            name = waiting[0].name
            pids[name].add(supervisor.processes().get(name, 0))
            if len(pids[name] - {0}) > MOST_RESTARTS or time.monotonic() > deadline:
                raise click.ClickException(f"{name} did not start. See {home.log(name)}")
            if waiting[0].is_ready():
                waiting.pop(0)
            else:
                time.sleep(0.2)
