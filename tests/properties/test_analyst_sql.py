import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.agents.sql import checked
from domain.errors import Invalid
from tests.support.seeded import seeded

VIEWS, MOST_ROWS = ("v_trades",), 100
# Each holds a query in another place.
NESTINGS = [
    "SELECT * FROM ({}) AS t",
    "SELECT ({}) AS amount",
    "SELECT amount FROM v_trades WHERE amount IN ({})",
    "SELECT amount FROM v_trades ORDER BY EXISTS ({})",
    "SELECT t.amount FROM v_trades JOIN ({}) AS t ON TRUE",
    "WITH w AS ({}) SELECT * FROM w",
    "WITH messages AS ({}) SELECT * FROM messages",
    "SELECT 1 UNION ALL ({})",
]
REFUSED = ["SELECT 1 FROM api_keys", "SELECT 1 FROM other.v_trades", "SELECT SLEEP(1)", "SELECT @@version", "SELECT @a"]
LIMITS = [
    "",
    " LIMIT 5",
    " LIMIT 5000",
    " LIMIT 2, 5000",
    " LIMIT -1",
    " LIMIT 5 + 5000",
    " FETCH FIRST 5000 ROWS ONLY",
]
TOKENS = """SELECT * amount FROM v_trades api_keys WHERE ( ) , . ; = - 1 5000 1e9 'a' ` @a ? LIMIT OFFSET UNION JOIN ON
WITH AS w INTO FOR UPDATE ORDER BY VALUES LATERAL TABLE ALL INTERVAL DAY DATE_ADD( COUNT( /*! */ #"""
LAYERS = st.lists(st.sampled_from(NESTINGS), max_size=3)


def nested(query, layers):
    for layer in layers:
        query = layer.format(query)
    return query


def row_limit(sql):
    return int(re.search(r"LIMIT (\d+)(?: OFFSET .+)?$", sql)[1])


@seeded(100)
@given(LAYERS, st.sampled_from(LIMITS))
def test_a_query_of_the_views_passes_with_a_limit_and_passes_again_unchanged(layers, limit):
    sql = checked(nested("SELECT amount FROM v_trades", layers) + limit, VIEWS, MOST_ROWS)
    assert row_limit(sql) == (5 if limit == " LIMIT 5" else MOST_ROWS)
    assert checked(sql, VIEWS, MOST_ROWS) == sql


@seeded(150)
@given(st.sampled_from(REFUSED), LAYERS)
def test_what_is_refused_is_refused_at_any_depth(query, layers):
    with pytest.raises(Invalid, match=r"Read only these views|is not allowed"):
        checked(nested(query, layers), VIEWS, MOST_ROWS)


@seeded(500)
@given(
    st.sampled_from(["SELECT", "SELECT * FROM", "SELECT * FROM v_trades"]), st.lists(st.sampled_from(TOKENS.split()))
)
def test_any_text_is_refused_or_becomes_one_limited_query(opening, tokens):
    with suppress(Invalid):
        sql = checked(" ".join([opening, *tokens]), VIEWS, MOST_ROWS)
        assert row_limit(sql) <= MOST_ROWS
        assert not re.search(r"(FROM|JOIN) api_keys", sql)


@pytest.mark.parametrize(
    "sql", ["SELECT * FROM LATERAL .", "SELECT DATE_ADD()", pytest.param("SELECT " + "(" * 500, id="deep")]
)
def test_a_malformed_statement_is_refused_by_that_name(sql):
    with pytest.raises(Invalid, match="Not valid MySQL"):
        checked(sql, VIEWS, MOST_ROWS)
