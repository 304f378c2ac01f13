import os
import shutil
import subprocess
from pathlib import Path

import click

from keepbook.output import step
from keepbook.stack import packages
from keepbook.stack.home import Home
from keepbook.stack.parts import Process, Server
from keepbook.stack.servers import answers
from storage.ledger import engine

OPTIONS = [
    "--bind-address=127.0.0.1",
    "--socket=mysql.sock",  # Relative, since a socket's path may be only about 100 bytes long.
    "--mysqlx=OFF",
    "--skip-log-bin",  # It would keep erased text.
    "--skip-name-resolve",
    "--performance-schema=OFF",
    "--innodb-buffer-pool-size=256M",
    "--max-connections=500",
]


def _initialise(home: Home, mysqld: list[str], data: Path) -> None:
    """Make the data folder under another name first, so that an interrupted start leaves nothing half made."""
    draft = data.with_name("mysql.new")
    shutil.rmtree(draft, ignore_errors=True)
    script = home.write(
        "mysql-init.sql",
        f"ALTER USER root@localhost IDENTIFIED BY '{home.secret('mysql-root')}';\n"
        f"CREATE USER keepbook@'127.0.0.1' IDENTIFIED BY '{home.secret('mysql')}';\n"
        "CREATE DATABASE keepbook;\n"
        "GRANT ALL ON *.* TO keepbook@'127.0.0.1' WITH GRANT OPTION;\n",
    )
    with step("Creating the ledger"), home.log("mysql").open("ab") as log:
        command = [*mysqld, "--initialize-insecure", f"--datadir={draft}", f"--init-file={script}"]
        failed = subprocess.run(command, stdout=log, stderr=log, check=False).returncode
    script.unlink()
    if failed:
        raise click.ClickException(f"MySQL could not create its data folder. See {home.log('mysql')}")
    draft.rename(data)


def prepare(home: Home) -> Process:
    program = packages.install("MySQL", "mysql-server=8.4") / "bin" / "mysqld"
    mysqld = [str(program), "--no-defaults", *(["--user=root"] if os.geteuid() == 0 else [])]
    data = home.path / "mysql"
    if not data.exists():
        _initialise(home, mysqld, data)
    port = home.port("mysql")
    # On the loopback, TLS protects nothing and costs time at every statement.
    url = f"mysql+pymysql://keepbook:{home.secret('mysql')}@127.0.0.1:{port}/keepbook?ssl_disabled=true"
    command = [*mysqld, f"--datadir={data}", f"--port={port}", *OPTIONS]
    return Process("mysql", command, answers(engine.ping), {SERVER.setting: url})


SERVER = Server("KEEPBOOK_MYSQL_URL", prepare)
