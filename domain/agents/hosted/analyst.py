"""A question about the business becomes one SELECT on the listed views."""

from dataclasses import asdict

from pydantic import Field

from domain.access import guard, policy
from domain.agents.declaring import Agent, Arguments, Result, Scope, Tool
from domain.errors import Invalid
from storage.ledger import analytics
from storage.ledger.engine import reading
from storage.settings.agents import agent_settings

VIEWS = "\n".join(f"{name}({', '.join(query.selected_columns.keys())})" for name, query in analytics.VIEWS.items())
PROMPT = f"""You answer questions about a wealth manager's business.
Call `query` with one MySQL SELECT, then state its result. These views are all that there is:
{VIEWS}
`product` is v_products.code. `risk_level` is R1 to R5, `investor_type` C1 to C5, `side` buy or sell. Times are in UTC.
A customer may have several assessments, of which the latest counts. Say so when a result is truncated."""


class Statement(Arguments):
    sql: str = Field(max_length=4000, description="One SELECT")


def query(scope: Scope, statement: Statement) -> Result:
    from domain.agents import sql  # Only a worker that runs the analyst pays for sqlglot.

    reading(guard.require)(scope.caller, policy.RUN_ANALYST)
    most = agent_settings().analyst_max_rows
    checked = sql.checked(statement.sql, analytics.VIEWS, most + 1)  # One more shows that there are more.
    try:
        found = analytics.select(checked, most)
    except analytics.BadQuery as error:
        raise Invalid("sql", str(error)[:300], "sql_failed") from error
    return Result(asdict(found), [{"type": "query", "id": scope.step, "sql": checked, "rows": len(found.rows)}])


def review(scope: Scope, _: str) -> str | None:
    return None if scope.sources else "NO_QUERY_RAN"


AGENTS = [
    Agent(
        "analyst",
        PROMPT,
        policy.RUN_ANALYST,
        tools=(Tool("query", "Run one SELECT on the business views.", query, Statement),),
        customer="none",
        review=review,
    )
]
