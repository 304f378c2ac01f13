"""Backups of the ledger, through MySQL's own client programs. The other stores are rebuilt from it."""

import os
import subprocess
from pathlib import Path
from typing import IO

import click

from keepbook.stack import packages
from storage import cache
from storage.ledger import engine, maintenance
from storage.ledger.engine import reading
from storage.ledger.migrations import VERSIONS
from storage.ledger.tables import all_tables

LAST_LINE = b"-- Dump completed"


def _run(program: str, options: list[str], after: list[str], stdin: IO[bytes] | None, stdout: IO[bytes] | None) -> None:
    url = engine.writer().url
    path = packages.install("MySQL's client", "mysql-client=8.4") / "bin" / program
    login = [f"--host={url.host}", f"--port={url.port or 3306}", f"--user={url.username}", "--protocol=tcp"]
    command = [str(path), "--no-defaults", "--default-character-set=utf8mb4", *login, *options, str(url.database)]
    env = {**os.environ, "MYSQL_PWD": url.password or ""}  # On the command line, other users could read it.
    result = subprocess.run(
        [*command, *after], stdin=stdin, stdout=stdout, stderr=subprocess.PIPE, env=env, check=False
    )
    if result.returncode:
        raise click.ClickException(f"{program} failed: {result.stderr.decode(errors='replace').strip()[:500]}")


def _our_tables() -> list[str]:
    return [name for name in reading(maintenance.table_names)() if name in (VERSIONS, *all_tables().tables)]


def back_up(path: Path) -> None:
    """Write one consistent state of the ledger, while it is in use. The file appears whole or not at all."""
    options = ["--single-transaction", "--hex-blob", "--no-tablespaces", "--set-gtid-purged=OFF"]
    draft = path.with_name(f"{path.name}.part")
    try:
        draft.touch(0o600)
        with draft.open("wb") as file:
            _run("mysqldump", options, _our_tables(), None, file)
        draft.replace(path)
    except OSError as error:
        raise click.ClickException(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        draft.unlink(missing_ok=True)


def restore(path: Path) -> None:
    with path.open("rb", buffering=0) as file:
        file.seek(max(0, path.stat().st_size - 100))
        if LAST_LINE not in file.read():
            raise click.ClickException(f"{path} is not a whole backup: it lacks its last line.")
        if reading(maintenance.has_customers)():
            raise click.ClickException("This ledger holds customers. Restore into a new home or an empty database.")
        with cache.connection() as redis:
            redis.flushdb()  # Its entries are keyed by revisions that the restored ledger will reach again.
        # A backup from an older release has fewer tables, and its migrations will add the rest.
        engine.transactional(maintenance.drop_tables)(_our_tables())
        file.seek(0)
        _run("mysql", [], [], file, None)
