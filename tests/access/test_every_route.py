import re

import pytest

from storage.discovery import modules_of
from tests.access.matrix import EVERYONE, World
from tests.support.api import Session
from tests.support.ledger import sql

SUBJECTS = modules_of("tests.access.routes")
CASES = [case for subject in SUBJECTS for case in subject.CASES]
PUBLIC = {route for subject in SUBJECTS for route in getattr(subject, "PUBLIC", [])}


def test_every_route_is_listed(app):
    routes = {
        f"{method} {re.sub(r'<[^>]*:', '<', rule.rule)}"
        for rule in app.url_map.iter_rules()
        if not rule.endpoint.startswith("console.")  # tests/console holds its pages to the same tables.
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    assert routes == {case.route for case in CASES} | PUBLIC


def status_for(world, session, case):
    path, body = case.request(world)
    content = {"content": body} if isinstance(body, bytes) else {"body": body}
    return session.request(case.route.split()[0], path, **content).status_code


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.route} {case.note}".strip())
def test_a_route_serves_exactly_the_callers_that_the_tables_allow(api, case):
    world = World(api)
    assert world.callers.keys() == EVERYONE
    statuses = {name: status_for(world, session, case) for name, session in world.callers.items()}
    sql("DELETE FROM vocabularies")
    assert {name: "served" if status < 400 else status for name, status in statuses.items()} == {
        name: "served" if name in case.allowed else 403 for name in EVERYONE
    }
    assert status_for(world, Session(api.http, "kb_unknown"), case) == 401
