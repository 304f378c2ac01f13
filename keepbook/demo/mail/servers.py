"""Real IMAP and SMTP servers on 127.0.0.1, with certificates from an authority made for the occasion."""

import os
import secrets
import socket
import ssl
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from imapclient import IMAPClient

HOST = "127.0.0.1"
START_SECONDS = 120


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


class Certificates:
    def __init__(self, folder: Path) -> None:
        authority = trustme.CA()
        self.authority, self.server = folder / "authority.pem", folder / "server.pem"
        authority.cert_pem.write_to_path(str(self.authority))
        authority.issue_cert(HOST).private_key_and_cert_chain_pem.write_to_path(str(self.server))

    def serving(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.server)
        return context


@dataclass(frozen=True)
class ImapServer:
    port: int
    certificates: Certificates
    password: str
    user: str = "orders"

    @property
    def settings(self) -> dict[str, object]:
        login = {"imap_user": self.user, "imap_password": self.password, "mail_ca_file": self.certificates.authority}
        return {"imap_host": HOST, "imap_port": self.port, "imap_security": "starttls", **login}

    @contextmanager
    def client(self) -> Iterator[Any]:
        with IMAPClient(HOST, self.port, ssl=False) as client:
            client.starttls(ssl.create_default_context(cafile=self.certificates.authority))
            client.login(self.user, self.password)
            yield client

    def deliver(self, folder: str, *mails: bytes) -> None:
        with self.client() as client:
            if not client.folder_exists(folder):
                client.create_folder(folder)
            for mail in mails:
                client.append(folder, mail)


def _await_port(port: int, process: "subprocess.Popen[bytes]") -> None:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex((HOST, port)) == 0:
                return
        time.sleep(0.1)
    raise RuntimeError("The local IMAP server, pymap, did not start.")


@contextmanager
def imap_server(certificates: Certificates) -> Iterator[ImapServer]:
    server = ImapServer(free_port(), certificates, secrets.token_hex(12))
    others = [f"--no-service={name}" for name in ("admin", "managesieve", "swim")]
    address = [f"--host={HOST}", f"--port={server.port}", f"--cert={certificates.server}"]
    backend = ["dict", f"--demo-user={server.user}", f"--demo-password={server.password}"]
    command = [str(Path(sys.executable).with_name("pymap")), *others, *address, *backend]
    quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=os.environ | {"FQDN": "localhost"}, **quiet) as process:
        try:
            _await_port(server.port, process)
            yield server
        finally:
            process.kill()


class SmtpServer:
    """Keeps what it is sent. It takes mail only over TLS, and after a login."""

    def __init__(self, certificates: Certificates, security: str = "starttls") -> None:
        self.received: list[Any] = []
        self._password = secrets.token_hex(12)
        port = free_port()
        account = {"host": HOST, "port": port, "security": security, "user": "desk", "password": self._password}
        self.account: dict[str, object] = {**account, "sender": "desk@firm.example"}
        starttls = {"tls_context": certificates.serving(), "require_starttls": True}
        # aiosmtpd counts only STARTTLS as TLS.
        direct = {"ssl_context": certificates.serving(), "auth_require_tls": False}
        options: dict[str, Any] = starttls if security == "starttls" else direct
        login: dict[str, Any] = {"authenticator": self._authenticate, "auth_required": security == "starttls"}
        self._controller = Controller(self, HOST, port, ready_timeout=START_SECONDS, **options | login)

    def _authenticate(self, server: Any, session: Any, envelope: Any, mechanism: str, given: Any) -> AuthResult:
        return AuthResult(success=given.password == self._password.encode(), handled=False)

    async def handle_DATA(self, server: Any, session: Any, envelope: Any) -> str:
        self.received.append(envelope)
        return "250 OK"

    def __enter__(self) -> "SmtpServer":
        self._controller.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._controller.stop()
