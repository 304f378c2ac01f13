"""Checking a model's SQL. The analyst's account is the second fence: it can read the views and nothing else."""

from collections.abc import Collection

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.scope import traverse_scope

from domain.errors import Invalid

_FORBIDDEN = (
    *(exp.Into, exp.Lock, exp.Hint, exp.DML, exp.DDL, exp.Command),
    *(exp.Parameter, exp.SessionParameter, exp.Placeholder, exp.PropertyEQ),
    *(exp.Repeat, exp.Pad, exp.Space, exp.CurrentUser, exp.CurrentSchema, exp.CurrentVersion),
)
# A function that sqlglot does not know, as SLEEP or LOAD_FILE, is refused unless it is one of these.
_HARMLESS = {
    "NOW",
    "WEEKDAY",
    "YEARWEEK",
    "LAST_DAY",
    "MAKEDATE",
    "DAYNAME",
    "PERIOD_DIFF",
    "STD",
    "FIELD",
    "ADDDATE",
    "SUBDATE",
}
# sqlglot parses some malformed statements into trees with parts missing, and trips over them later.
_MALFORMED = (sqlglot.errors.SqlglotError, RecursionError, AttributeError, LookupError, TypeError, ValueError)


def _refusal(reason: str) -> Invalid:
    return Invalid("sql", reason, "sql_refused")


def _parsed(sql: str) -> exp.Query:
    statements = [statement for statement in sqlglot.parse(sql, "mysql") if statement]
    if len(statements) != 1 or not isinstance(statements[0], exp.Select | exp.SetOperation):
        raise _refusal("Write exactly one SELECT.")
    return statements[0]


def _check_parts(query: exp.Query) -> None:
    for node in query.walk():
        if isinstance(node, exp.Anonymous) and node.name.upper() not in _HARMLESS:
            raise _refusal(f"The function {node.name[:64]} is not allowed.")
        if isinstance(node, _FORBIDDEN) or (isinstance(node, exp.With) and node.recursive):
            raise _refusal(f"{node.key.upper()} is not allowed in this form.")


def _check_tables(query: exp.Query, views: Collection[str]) -> None:
    # By scope: a WITH name hides a table only where it is in force.
    named = {id(t) for scope in traverse_scope(query) for t in scope.tables if t.name in scope.cte_sources}
    for table in query.find_all(exp.Table):
        if table.db or not (table.name in views or id(table) in named):
            raise _refusal(f"Read only these views: {', '.join(views)}.")


def _limited(query: exp.Query, most_rows: int) -> exp.Query:
    limit = query.args.get("limit")
    count = limit and limit.expression
    kept = isinstance(count, exp.Literal) and count.is_int and int(count.name) <= most_rows
    return query if kept else query.limit(most_rows)


def checked(sql: str, views: Collection[str], most_rows: int) -> str:
    """The statement as it was understood, without comments (MySQL runs some), and with a limit on its rows."""
    try:
        query = _parsed(sql)
        _check_parts(query)
        _check_tables(query, views)
        return _limited(query, most_rows).sql("mysql", comments=False)
    except _MALFORMED as error:
        raise _refusal("Not valid MySQL.") from error
