"""The analyst's two fences: the check of its SQL, and its database account."""

import pytest

from domain.agents import sql
from domain.errors import Invalid
from storage.ledger import analytics
from storage.ledger.tables import all_tables
from tests.access.matrix import World, any_
from tests.support.api import C
from tests.support.runs import ask, call, request, script, steps

TEN = "(" + " UNION ".join(f"SELECT {n} AS n" for n in range(10)) + ")"


@pytest.fixture
def operator(api, clean_log):
    return api.staff("operator")


def result_of(api, operator, model, statement):
    script(model, call("query", {"sql": statement}), "There it is.")
    run = ask(api, "analyst", "How much?", session=operator)
    return run, steps(operator, run)[1]


def test_without_a_model_it_is_refused_at_once_with_the_setting_to_make(operator):
    refusal = request(operator, "analyst", expect=422)
    assert (refusal["code"], "KEEPBOOK_LLM_MODEL" in refusal["detail"]) == ("model_required", True)


def test_only_operators_may_ask(api, model):
    body = {"agent": "analyst", "conversation_id": "c", "input": "How much?"}
    statuses = {name: caller.request("POST", "/runs", body).status_code for name, caller in World(api).callers.items()}
    assert statuses == {name: 202 if name in any_("operator") else 403 for name in statuses}


def test_a_question_becomes_a_select_whose_rows_are_cited(api, customer, operator, model):
    for amount in (100, 50.5):
        api.post(f"{C(customer)}/events", {"type": "trade", "product": "A%1", "side": "buy", "amount": amount})
    mine = f"customer_id = '{customer}' AND product LIKE 'A%'"
    run, step = result_of(
        api, operator, model, f"SELECT product, SUM(amount) total FROM v_trades WHERE {mine} GROUP BY 1"
    )
    assert step["output"]["data"] == {
        "columns": ["product", "total"],
        "rows": [["A%1", "150.5000"]],
        "truncated": False,
    }
    assert "FROM v_trades" in run["output"]["sources"][0]["sql"]


def test_rows_are_limited(api, operator, model, configure_agents):
    configure_agents(analyst_max_rows=3)
    found = result_of(api, operator, model, f"SELECT n FROM {TEN} t LIMIT 1000")[1]["output"]["data"]
    assert (len(found["rows"]), found["truncated"]) == (3, True)


def test_time_is_limited(api, operator, model, configure_agents):
    configure_agents(analyst_max_seconds=0.1)
    tables = ", ".join(f"{TEN} t{n}" for n in range(11))
    _, step = result_of(api, operator, model, f"SELECT SUM(t0.n * t10.n) FROM {tables}")
    assert "more than 0.1 s" in step["output"]["data"]["detail"]


def test_an_answer_that_no_query_backs_is_not_given(api, operator, model):
    run, step = result_of(api, operator, model, "SELECT content FROM messages")
    assert (step["error"], run["status"], run["error"]["code"]) == ("SQL_REFUSED", "failed", "NO_QUERY_RAN")


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM v_trades",
        "SELECT 1; SELECT 2",
        "SELECT FROM WHERE",
        "SHOW TABLES",
        "SELECT * FROM memory_unit",
        "SELECT * FROM information_schema.tables",
        "SELECT * FROM other.v_trades",
        "SELECT (SELECT MAX(content) FROM messages) FROM v_trades",
        "SELECT code FROM v_products UNION SELECT value FROM user_facts",
        "SELECT * FROM (WITH messages AS (SELECT 1) SELECT * FROM messages) a, messages",
        "WITH messages AS (SELECT * FROM messages) SELECT * FROM messages",
        "WITH RECURSIVE t AS (SELECT 1 UNION ALL SELECT 1 FROM t) SELECT * FROM t",
        "SELECT * FROM v_trades FOR UPDATE",
        "SELECT amount INTO @x FROM v_trades",
        "SELECT /*+ MAX_EXECUTION_TIME(0) */ * FROM v_trades",
        "SELECT SLEEP(10)",
        "SELECT REPEAT('a', 1000000000)",
        "SELECT @@version",
    ],
)
def test_anything_but_one_select_on_the_views_is_refused(statement):
    with pytest.raises(Invalid):
        sql.checked(statement, analytics.VIEWS, 10)


@pytest.mark.parametrize(
    "statement",
    [
        "WITH t AS (SELECT product, SUM(amount) s FROM v_holdings GROUP BY 1) "
        "SELECT name, s FROM t JOIN v_products ON code = product",
        "SELECT DATE_FORMAT(occurred_at, '%Y-%m'), COUNT(*) FROM v_trades "
        "WHERE occurred_at > NOW() - INTERVAL 1 YEAR GROUP BY 1;",
        "SELECT RANK() OVER (ORDER BY expires_at), IFNULL(investor_type, '无'), "
        "DATEDIFF(expires_at, CURDATE()) FROM v_assessments",
        "SELECT code FROM v_products UNION SELECT product FROM v_suitability_checks ORDER BY 1 LIMIT 2, 3",
        "SELECT 1 /*! , nonsense */",
    ],
)
def test_ordinary_questions_pass_and_run(stores, statement):
    assert analytics.select(sql.checked(statement, analytics.VIEWS, 10), 10).columns


def test_the_account_itself_reads_no_table_and_writes_nothing(stores):
    analytics.install()  # Again, as every start does.
    for table in all_tables().tables:
        with pytest.raises(analytics.BadQuery, match="denied"):
            analytics.select(f"SELECT * FROM `{table}`", 1)
    with pytest.raises(analytics.BadQuery, match=r"denied|READ ONLY"):
        analytics.select("DELETE FROM v_products", 1)
