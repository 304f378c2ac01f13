"""Schemathesis holds every reply against the OpenAPI document.

Generated ids alone would meet only refusals, so each route starts from the access test's request, which succeeds.
"""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest
import requests
import schemathesis
import sqlalchemy as sa
from hypothesis import Phase, given
from hypothesis import strategies as st
from schemathesis import GenerationMode, checks

from storage.discovery import modules_of
from storage.ledger.engine import transactional
from storage.ledger.schema import metadata
from tests.access.matrix import ROLES, World
from tests.support.api import C, unique
from tests.support.ledger import sql
from tests.support.seeded import seeded

# A route's first case, where it has several.
CASES = {case.route: case for subject in modules_of("tests.access.routes") for case in reversed(subject.CASES)}
PUBLIC = ["/healthz", "/readyz", "/metrics", "/docs", "/docs/{filename}"]
CHECKS = [
    checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
NO_SUCH_ROW = 10**18 - 1

schemathesis.serializer.alias("message/rfc822", "application/octet-stream")


class Firm(World):
    """One customer, and the fewest keys that between them may call every route."""

    def __init__(self, api):
        self.api, self.customer, name = api, unique(), unique("staff")
        self.C = C(self.customer)
        api.admin.put(f"/staff/{name}{self.C}")
        staff = api.session("staff", name, *ROLES)
        self.callers = {"application": api, **dict.fromkeys(ROLES, staff)}
        self.callers["customer"] = api.session("customer", self.customer)

    def key_for(self, case):
        return next(session.key for name, session in self.callers.items() if name in case.allowed)


@transactional
def row_keys(tx):
    return {table: set(map(tuple, tx.execute(sa.select(*table.primary_key)))) for table in metadata.sorted_tables}


@transactional
def remove(tx, keys):
    tx.execute(sa.text("SET foreign_key_checks = 0"))
    try:
        for table, rows in keys.items():
            if rows:
                tx.execute(table.delete().where(sa.tuple_(*table.primary_key).in_(rows)))
    finally:
        tx.execute(sa.text("SET foreign_key_checks = 1"))


@pytest.fixture(scope="module", autouse=True)
def _leave_no_rows(_api):
    before = row_keys()
    yield
    remove({table: rows - before[table] for table, rows in row_keys().items()})


@pytest.fixture(scope="module")
def document(_api):
    loaded = schemathesis.openapi.from_dict(_api.get(f"{_api.url}/openapi.json"), config=schemathesis.Config())
    loaded.config.generation.update(with_security_parameters=False)
    return loaded


@pytest.fixture
def check(api):
    """Send a request, and check its reply. Returns the status."""

    def send(request, key=""):
        headers = {"Authorization": f"Bearer {key}"}
        reply = request.call(api.url, session, headers=headers, allow_redirects=False, timeout=90)
        request.validate_response(reply, checks=CHECKS)
        return reply.status_code

    with requests.Session() as session:
        session.trust_env = False
        yield send
    sql("DELETE FROM vocabularies")


def operation_for(document, route):
    method, rule = route.split()
    return document[rule.replace("<", "{").replace(">", "}")][method]


def real_request(operation, url, body):
    parts = urlsplit(url)
    path = parts.path if parts.netloc else f"/api/v1{parts.path}"
    ids = re.fullmatch(re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", operation.path), path).groupdict()
    content = {} if body is None else {"body": body, "media_type": operation.body[0].media_type}
    ids = {name: unquote(id) for name, id in ids.items()}
    return operation.Case(path_parameters=ids, query=dict(parse_qsl(parts.query)), **content)


def blend(request, real, draw):
    """Put in real ids, and real fields beside a generated one, so that requests get past the first checks."""
    if draw(st.integers(0, 3)) < 3:
        request.path_parameters = dict(real.path_parameters)
    if isinstance(request.body, dict) and isinstance(real.body, dict) and request.body and draw(st.booleans()):
        name = draw(st.sampled_from(sorted(request.body)))
        request.body = {**real.body, name: request.body[name]}
    request.query = {**real.query, **(request.query or {})}


def confine(request, real):
    """No request waits, changes another test's row by its number, or names a URL that would be called."""
    if "wait" in request.query:
        request.query["wait"] = 0
    if request.method != "GET" and request.path_parameters != real.path_parameters:
        numbered = [name for name, id in real.path_parameters.items() if id.isdecimal()]
        request.path_parameters = {**request.path_parameters, **dict.fromkeys(numbered, NO_SUCH_ROW)}
    if isinstance(real.body, dict) and "url" in real.body:
        request.body = {**(request.body if isinstance(request.body, dict) else {}), "url": real.body["url"]}


def test_every_operation_is_tried(document):
    documented = {result.ok().label for result in document.get_all_operations()}
    tried = {operation_for(document, route).label for route in CASES} | {f"GET {path}" for path in PUBLIC}
    assert documented == tried


@pytest.mark.parametrize("path", PUBLIC)
def test_a_public_reply_is_as_documented(document, check, path):
    assert check(document[path]["GET"].Case(path_parameters={"filename": "swagger-ui.css"})) == 200


@pytest.mark.parametrize("case", CASES.values(), ids=list(CASES))
def test_replies_are_as_documented_whatever_is_sent(api, document, check, case):
    firm, operation = Firm(api), operation_for(document, case.route)
    real, key = real_request(operation, *case.request(firm)), firm.key_for(case)
    assert check(real, key) < 300
    assert check(real, "kb_unknown") == 401

    def vary(mode, examples):
        @seeded(examples, phases=[Phase.generate])  # A request changes the ledger, so it cannot be shrunk.
        @given(operation.as_strategy(mode), st.data())
        def run(request, data):
            blend(request, real, data.draw)
            confine(request, real)
            check(request, key)

        run()

    takes_fields = bool(operation.body or operation.query)
    vary(GenerationMode.POSITIVE, 8 if takes_fields else 3)
    if takes_fields:
        vary(GenerationMode.NEGATIVE, 4)
