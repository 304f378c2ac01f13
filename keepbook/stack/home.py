"""A home: the folder of one local stack, with its ports, passwords and data."""

import hashlib
import json
import os
import secrets
import socket
from pathlib import Path
from typing import Any, Self

import click
from platformdirs import user_data_path

MARKER = "KEEPBOOK_GENERATED"


def _mark(name: str, value: str) -> str:
    return hashlib.sha256(f"{name}={value}".encode()).hexdigest()[:8]


def is_free(port: int) -> bool:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
    return True


class Home:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        self._file = self.path / "state.json"
        self.reload()

    @classmethod
    def current(cls) -> Self:
        return cls(Path(os.environ.get("KEEPBOOK_HOME") or user_data_path("keepbook")))

    def reload(self) -> None:
        saved = json.loads(self._file.read_text("utf-8")) if self._file.exists() else {}
        self.state: dict[str, Any] = {"ports": {}, "secrets": {}, "environment": {}} | saved

    def save(self) -> None:
        self.write("state.json", json.dumps(self.state, indent=2))

    def create(self) -> None:
        try:
            self.path.mkdir(0o700, parents=True, exist_ok=True)
            (self.path / "logs").mkdir(0o700, exist_ok=True)
        except OSError as error:
            raise click.ClickException(f"Cannot use {self.path}: {error.strerror}. Set KEEPBOOK_HOME.") from error

    def write(self, name: str, text: str) -> Path:
        """Write a file whole or not at all, for its owner's eyes only."""
        draft = self.path / f"{name}.new"
        draft.touch(0o600)
        draft.write_text(text, "utf-8")
        return draft.replace(self.path / name)

    def folder(self, name: str) -> Path:
        (self.path / name).mkdir(0o700, exist_ok=True)
        return self.path / name

    def log(self, process: str) -> Path:
        return self.path / "logs" / f"{process}.log"

    def secret(self, name: str) -> str:
        if name not in self.state["secrets"]:
            self.state["secrets"][name] = secrets.token_hex(24)
            self.save()
        return str(self.state["secrets"][name])

    def port(self, name: str) -> int:
        """The port that a process had last time if it is still free, else another. Ask only while it is down."""
        ports: dict[str, int] = self.state["ports"]
        others = {port for owner, port in ports.items() if owner != name}
        port = ports.get(name)
        while port is None or port in others or not is_free(port):
            port = 10_000 + secrets.randbelow(20_000)  # Below the range that outgoing connections take theirs from.
        ports[name] = port
        return port

    def environment(self) -> dict[str, str]:
        """The settings of the running stack, with a marker by which `forget_generated` knows those that it made."""
        made: dict[str, str] = self.state["environment"]
        marker = ",".join(_mark(name, value) for name, value in made.items())
        return {**self.state.get("given", {}), **made, MARKER: marker, "KEEPBOOK_HOME": str(self.path)}

    def enter(self) -> None:
        """Give this process the home's settings, wherever the user has set none of their own."""
        forget_generated()
        added = {name: value for name, value in self.environment().items() if not os.environ.get(name)}
        os.environ.update(added)
        os.environ[MARKER] = ",".join(_mark(name, value) for name, value in added.items() if name != "KEEPBOOK_HOME")


def forget_generated() -> None:
    """Drop the variables that a home made. Left in, its own URLs would pass for stores that the user had chosen."""
    marks = os.environ.pop(MARKER, "").split(",")
    for name in [name for name, value in os.environ.items() if _mark(name, value) in marks]:
        del os.environ[name]
