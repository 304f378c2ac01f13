"""Each file in `released` is a backup that a release wrote after `keepbook demo`, with its tables' digests."""

import gzip
import hashlib
import json
import os
from pathlib import Path

import pytest
import sqlalchemy as sa

from tests.support import ledger

BACKUPS = sorted(Path(__file__).with_name("released").glob("*.sql.gz"))


def digest(connection, table, columns):
    rows = connection.exec_driver_sql(f"SELECT {', '.join(f'`{name}`' for name in columns)} FROM `{table}`")
    return hashlib.sha256("\n".join(sorted(repr(tuple(row)) for row in rows)).encode()).hexdigest()[:16]


def test_the_first_format_has_its_backup():
    assert BACKUPS[0].name == "0001.sql.gz"


@pytest.mark.parametrize("backup", BACKUPS, ids=lambda path: path.name)
def test_a_released_ledger_opens_whole(stores, tmp_path, backup):
    written = json.loads(backup.with_name(backup.name.replace(".sql.gz", ".json")).read_text())
    (tmp_path / "ledger.sql").write_bytes(gzip.decompress(backup.read_bytes()))
    ledger.sql("DROP DATABASE IF EXISTS released")
    ledger.sql("CREATE DATABASE released")
    url = os.environ["KEEPBOOK_MYSQL_URL"].replace("/keepbook?", "/released?")
    apart = {"KEEPBOOK_MYSQL_URL": url, "KEEPBOOK_REDIS_URL": os.environ["KEEPBOOK_REDIS_URL"][:-1] + "5"}
    stores.run("restore", tmp_path / "ledger.sql", KEEPBOOK_ADMIN_KEY="", **apart)

    with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
        found = {name: digest(connection, name, table["columns"]) for name, table in written["tables"].items()}
    assert found == {name: table["digest"] for name, table in written["tables"].items()}
    exported = stores.run("export", written["customer"], **apart).stdout
    assert all(words in exported for words in ("I'm a conservative investor now", "我不碰股票", "DEMO01"))
