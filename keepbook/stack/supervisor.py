"""supervisord, which runs and restarts a home's processes."""

import configparser
import io
import shlex
import subprocess
import sys
import time
from collections.abc import Sequence
from typing import Any
from xmlrpc.client import Error, ServerProxy

import click
import psutil

from keepbook.stack.home import Home
from keepbook.stack.parts import Process

STOP_SECONDS = 20


def _program(home: Home, process: Process, priority: int) -> dict[str, object]:
    return {
        "command": shlex.join(process.command),
        "directory": home.path,
        "priority": priority,  # The highest stops first, so that stores outlive their users.
        "autostart": False,
        "autorestart": True,
        "startsecs": 0,
        "stopwaitsecs": STOP_SECONDS,
        "killasgroup": True,
        "redirect_stderr": True,
        "stdout_logfile": home.log(process.name),
        "stdout_logfile_maxbytes": "10MB",
        "stdout_logfile_backups": 2,
    }


class Supervisor:
    def __init__(self, home: Home) -> None:
        self._home = home

    def _call(self, method: str, *arguments: object) -> Any:
        port, password = self._home.state["ports"]["supervisor"], self._home.state["secrets"]["supervisor"]
        with ServerProxy(f"http://keepbook:{password}@127.0.0.1:{port}/RPC2") as proxy:
            return getattr(proxy.supervisor, method)(*arguments)

    def pid(self) -> int | None:
        """supervisord's, if it runs."""
        try:
            pid = int((self._home.path / "supervisord.pid").read_text())
            return pid if str(self._home.path / "supervisord.conf") in psutil.Process(pid).cmdline() else None
        except (OSError, ValueError, psutil.Error):
            return None

    def launch(self, stores: Sequence[Process], services: Sequence[Process]) -> None:
        """Start supervisord, with this process's environment and no program running yet."""
        home = self._home
        config = home.write("supervisord.conf", self._config(stores, services))
        home.save()
        command = [sys.executable, "-P", "-W", "ignore", "-m", "supervisor.supervisord", "-c", str(config)]
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
        deadline = time.monotonic() + 30
        while not self.pid():
            if result.returncode or time.monotonic() > deadline:
                raise click.ClickException(f"supervisord did not start. {result.stderr.strip()}")
            time.sleep(0.02)

    def _config(self, stores: Sequence[Process], services: Sequence[Process]) -> str:
        home = self._home
        sections: dict[str, dict[str, object]] = {
            "supervisord": {
                "logfile": home.log("supervisord"),
                "pidfile": home.path / "supervisord.pid",
                "childlogdir": home.path / "logs",
                "umask": "077",
            },
            "inet_http_server": {
                "port": f"127.0.0.1:{home.port('supervisor')}",
                "username": "keepbook",
                "password": home.secret("supervisor"),
            },
            "rpcinterface:supervisor": {
                "supervisor.rpcinterface_factory": "supervisor.rpcinterface:make_main_rpcinterface"
            },
        }
        for priority, (group, processes) in enumerate((("stores", stores), ("services", services))):
            sections |= {f"program:{process.name}": _program(home, process, priority) for process in processes}
            if processes:  # A group's members stop together.
                sections[f"group:{group}"] = {"programs": ",".join(p.name for p in processes), "priority": priority}
        parser, text = configparser.RawConfigParser(), io.StringIO()
        parser.read_dict({s: {k: str(v).replace("%", "%%") for k, v in o.items()} for s, o in sections.items()})
        parser.write(text)
        return text.getvalue()

    def _info(self) -> dict[str, dict[str, Any]]:
        try:
            return {info["name"]: info for info in self._call("getAllProcessInfo")} if self.pid() else {}
        except (OSError, Error):  # It is shutting down.
            return {}

    def processes(self) -> dict[str, int]:
        """The pid of each program, 0 while it is down."""
        return {name: info["pid"] for name, info in self._info().items()}

    def start(self, *names: str) -> None:
        for name, info in self._info().items():
            if name in names and info["statename"] in ("STOPPED", "FATAL"):
                self._call("startProcess", f"{info['group']}:{name}", False)

    def stop(self, name: str) -> None:
        self._call("stopProcess", f"{self._info()[name]['group']}:{name}")

    def shutdown(self) -> None:
        if pid := self.pid():
            psutil.Process(pid).terminate()
            while self.pid():
                time.sleep(0.05)
