import os

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy.exc import IntegrityError

from storage.ledger.engine import writer
from storage.ledger.tables import all_tables
from tests.support import ledger


def test_the_migrations_build_what_the_tables_declare(stores):
    with writer().connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), all_tables()) == []


@pytest.mark.parametrize(
    ("table", "changed", "rule"),
    [
        ("memory_unit", {"version": "version + 1"}, "uq_memory_unit_customer_id_active_key"),
        ("user_facts", {"value": "'\"high\"'"}, "uq_user_facts_customer_id_key"),
        ("profile_snapshots", {"version": "version + 1"}, "uq_profile_snapshots_current_of"),
    ],
)
def test_the_database_refuses_a_second_active_row(api, customer, table, changed, rule):
    api.say(customer, "我是保守型")
    names = [c.name for c in all_tables().tables[table].c if c.name != "id" and c.computed is None]
    columns, values = (", ".join(swap.get(name, f"`{name}`") for name in names) for swap in ({}, changed))
    copy = f"INSERT INTO {table} ({columns}) SELECT {values} FROM {table} WHERE customer_id = :id"
    with pytest.raises(IntegrityError, match=rule):
        ledger.sql(copy, id=ledger.internal_id(customer))


@pytest.mark.parametrize("holds_rows", [False, True])
def test_a_first_migration_that_was_cut_off_starts_again_unless_a_table_holds_rows(stores, holds_rows):
    for statement in (
        "DROP DATABASE IF EXISTS cut",
        "CREATE DATABASE cut",
        "CREATE TABLE cut.alembic_version (version_num VARCHAR(32))",
        f"CREATE TABLE cut.api_keys SELECT 1 AS id WHERE {holds_rows}",
    ):
        ledger.sql(statement)
    url = os.environ["KEEPBOOK_MYSQL_URL"].replace("/keepbook?", "/cut?")
    assert stores.run("migrate", check=False, KEEPBOOK_MYSQL_URL=url).returncode == holds_rows
    assert len(ledger.sql("SELECT * FROM cut.api_keys")[0]) == (1 if holds_rows else 9)
