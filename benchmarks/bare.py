"""The least that a Flask route can do with MySQL: the baseline for requests a second."""

from typing import Any

import sqlalchemy as sa
from flask import Flask, request

from storage.ledger.engine import reader, writer

_COLUMNS = sa.Column("id", sa.BigInteger, primary_key=True), sa.Column("body", sa.Text)
rows = sa.Table("bench_bare", sa.MetaData(), *_COLUMNS, mysql_charset="utf8mb4")
_FIRST = rows.select().where(rows.c.id == 1)
_ADD = rows.insert()

app = Flask(__name__)


@app.post("/api/v1/read")
def read() -> dict[str, Any]:
    request.get_json()
    with reader().connect() as connection:
        return {"body": connection.execute(_FIRST).one().body}


@app.post("/api/v1/commit")
def commit() -> tuple[dict[str, Any], int]:
    with writer().begin() as connection:
        id = connection.execute(_ADD, {"body": request.get_json()["messages"][0]["content"]}).lastrowid
    return {"id": id}, 202
