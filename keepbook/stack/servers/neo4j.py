import subprocess

import click

from keepbook.stack import java
from keepbook.stack.home import Home
from keepbook.stack.parts import Process, Server
from keepbook.stack.servers import answers
from storage import graph

COORDINATES = "org.neo4j:neo4j:5.26.30"
WAY_OUT = "To go on without the graph: keepbook up --without neo4j"
JVM = [
    "-Xmx384m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",  # Its work is light, and it starts in half the time.
    "-XX:+ExitOnOutOfMemoryError",
    *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.nio", "java.io", "sun.nio.ch")),
]
CONFIG = """\
server.default_listen_address=127.0.0.1
server.bolt.listen_address=127.0.0.1:{port}
server.bolt.enabled=true
server.bolt.connection_keep_alive=5s
server.bolt.telemetry.enabled=false
server.http.enabled=false
server.https.enabled=false
server.memory.pagecache.size=64m
dbms.security.auth_enabled=true
dbms.usage_report.enabled=false
db.tx_log.preallocate=false
db.tx_log.rotation.size=16m
db.tx_log.rotation.retention_policy=keep_none
"""


def _set_password(home: Home, command: list[str]) -> None:
    # In a file of arguments, since anyone on the machine can read a command line.
    arguments = f"org.neo4j.cli.AdminTool dbms set-initial-password {home.secret('neo4j')}"
    file, folder = home.write("neo4j-init.args", arguments), home.path / "neo4j"
    environ = {"NEO4J_HOME": str(folder), "NEO4J_CONF": str(folder / "conf")}
    with home.log("neo4j").open("ab") as log:
        failed = subprocess.run([*command, f"@{file}"], env=environ, stdout=log, stderr=log, check=False).returncode
    file.unlink()
    if failed:
        raise click.ClickException(f"Neo4j could not set its password. See {home.log('neo4j')}\n{WAY_OUT}")


def _command() -> list[str]:
    try:
        java_home = java.home()
        libraries = java.libraries("Neo4j", COORDINATES, java_home)
    except click.ClickException as error:
        raise click.ClickException(f"{error.message}\n{WAY_OUT}") from error
    return [str(java_home / "bin" / "java"), *JVM, "-cp", f"{libraries}/*"]


def prepare(home: Home) -> Process:
    command, folder, port = _command(), home.folder("neo4j"), home.port("neo4j")
    config = home.folder("neo4j/conf")
    home.write("neo4j/conf/neo4j.conf", CONFIG.format(port=port))
    if not (folder / "data" / "dbms" / "auth.ini").exists():
        _set_password(home, command)
    command += ["org.neo4j.server.CommunityEntryPoint", f"--home-dir={folder}", f"--config-dir={config}"]
    url = f"bolt://neo4j:{home.secret('neo4j')}@127.0.0.1:{port}"
    return Process("neo4j", command, answers(graph.ping), {SERVER.setting: url})


SERVER = Server("KEEPBOOK_NEO4J_URL", prepare)
