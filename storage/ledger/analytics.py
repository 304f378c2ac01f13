"""The business views, and the database account that can read nothing else."""

import hmac
import logging
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from storage.errors import Failure, Unavailable
from storage.ledger.engine import OUTAGES, error_number, writer
from storage.ledger.tables.access import customers
from storage.ledger.tables.business import assessments, holdings, products, suitability_checks, trades
from storage.settings import settings
from storage.settings.agents import agent_settings

log = logging.getLogger(__name__)

MAX_CHARACTERS = 20_000
NO_PRIVILEGE = {1044, 1142, 1227, 1410}
NO_ACCESS = {1044, 1045, 1524}  # For an unknown account, MySQL may pretend that it needs a missing plugin.
TIME_LIMIT = 3024


def _by_customer(table: sa.Table, *names: str) -> sa.Select[*tuple[Any, ...]]:
    return sa.select(customers.c.ref.label("customer_id"), *(table.c[name] for name in names)).join_from(
        table, customers
    )


# The firm's own records only. Nothing that a customer said belongs here, nor anything worked out from it.
VIEWS = {
    "v_products": sa.select(*(column for column in products.c if column.name != "id")),
    "v_trades": _by_customer(trades, "product", "side", "amount", "occurred_at"),
    "v_holdings": _by_customer(holdings, "product", "amount", "last_bought_at").where(holdings.c.amount > 0),
    "v_assessments": _by_customer(assessments, "investor_type", "occurred_at", "expires_at"),
    "v_suitability_checks": _by_customer(suitability_checks, "product", "verdict", "occurred_at"),
}


class BadQuery(Exception):
    """MySQL would not run the statement. The text is for whoever wrote it, not for a log."""


@dataclass(frozen=True)
class Rows:
    columns: list[str]
    rows: list[list[Any]]
    truncated: bool


def _account() -> sa.URL:
    """Unless a setting names it, the account is derived from the ledger's, so that every process knows it."""
    if url := agent_settings().analyst_mysql_url:
        return sa.make_url(url)
    ledger = sa.make_url(settings().mysql_url or "")
    password = hmac.digest((ledger.password or "").encode(), b"analyst", "sha256").hex()
    return ledger.set(username=f"{(ledger.database or '')[:24]}_analyst", password=f"Aa1-{password}")


def _create_account(connection: sa.Connection) -> None:
    host = connection.exec_driver_sql("SELECT CURRENT_USER()").scalar_one().rpartition("@")[2]
    account = _account()
    for verb in ("CREATE USER IF NOT EXISTS", "ALTER USER"):  # The ledger's password may have changed.
        connection.exec_driver_sql(f"{verb} %s@%s IDENTIFIED BY %s", (account.username, host, account.password))
    for name in VIEWS:
        connection.exec_driver_sql(f"GRANT SELECT ON {name} TO %s@%s", (account.username, host))


def install() -> None:
    """Make the views and the account, or bring them up to date."""
    with writer().connect() as connection:
        for name, query in VIEWS.items():
            definition = query.compile(connection, compile_kwargs={"literal_binds": True})
            connection.exec_driver_sql(f"CREATE OR REPLACE VIEW {name} AS {definition}")
        try:
            if not agent_settings().analyst_mysql_url:
                _create_account(connection)
        except DBAPIError as error:
            if error_number(error) not in NO_PRIVILEGE:
                raise
            log.warning("The ledger's account may not create the analyst's. Set KEEPBOOK_ANALYST_MYSQL_URL.")


def _fetch(result: sa.CursorResult[Any], limit: int) -> Rows:
    rows: list[list[Any]] = []
    room = MAX_CHARACTERS
    for row in result:
        room -= sum(len(str(value)) for value in row)
        if len(rows) == limit or room < 0:
            return Rows(list(result.keys()), rows, True)
        rows.append(list(row))
    return Rows(list(result.keys()), rows, False)


def select(statement: str, limit: int) -> Rows:
    """Run a statement as the analyst, on a connection of its own, so that it can leave no state for the next one."""
    seconds = agent_settings().analyst_max_seconds
    session = (
        f"SET time_zone = '+00:00', transaction_read_only = ON, max_execution_time = {max(1, int(seconds * 1000))}"
    )
    options = {"init_command": session, "charset": "utf8mb4", "connect_timeout": 2, "read_timeout": seconds + 5}
    verbatim = {"no_parameters": True, "stream_results": True}  # A `%` in the statement is no placeholder.
    engine = sa.create_engine(_account(), poolclass=sa.NullPool, connect_args=options, execution_options=verbatim)
    try:
        with engine.connect() as connection, connection.exec_driver_sql(statement) as result:
            return _fetch(result, limit)
    except DBAPIError as error:
        if (number := error_number(error)) in OUTAGES:
            raise Unavailable("mysql") from error
        if number in NO_ACCESS:
            raise Failure("ANALYST_ACCOUNT_REFUSED") from error
        raise BadQuery(f"It ran for more than {seconds:g} s." if number == TIME_LIMIT else str(error.orig)) from error
