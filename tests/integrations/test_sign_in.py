import json
import time

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from pydantic import ValidationError
from werkzeug import Response

from api.app import create_app
from storage.settings.integrations import IntegrationSettings
from tests.support.api import C, Session, unique
from tests.support.servers import serving

ISSUER, ORIGIN = "https://login.example.com", "https://app.example.com"


class Provider:
    def __init__(self):
        self.key, self.fetches, self.status = ec.generate_private_key(ec.SECP256R1()), 0, 200

    def __call__(self, environ, start_response):
        self.fetches += 1
        key = jwt.algorithms.ECAlgorithm.to_jwk(self.key.public_key(), as_dict=True) | {"kid": "one", "use": "sig"}
        return Response(json.dumps({"keys": [key]}), self.status)(environ, start_response)

    def token(self, subject, key=None, algorithm="ES256", kid="one", **claims):
        usual = {"iss": ISSUER, "aud": "keepbook", "exp": time.time() + 600, "keepbook_kind": "customer"}
        payload = {name: value for name, value in (usual | {"sub": subject} | claims).items() if value is not None}
        return jwt.encode(payload, None if algorithm == "none" else key or self.key, algorithm, {"kid": kid})


@pytest.fixture
def provider(integrate):
    firm = Provider()
    with serving(firm) as url:
        integrate(jwt_jwks_url=f"{url}/jwks", jwt_issuer=ISSUER, jwt_audience="keepbook")
        yield firm


def test_a_customers_token_reaches_that_customer_only_and_keys_still_work(api, provider, customer):
    api.post(f"{C(customer)}/memories", {"key": "note:tea", "value": "Likes tea"})
    session = Session(api.http, provider.token(customer, keepbook_roles=["admin"]))
    assert [m["value"] for m in session.get(f"{C(customer)}/memories")["items"]] == ["Likes tea"]
    assert session.get(f"{C(unique())}/memories", expect=403)["code"] == "not_own"
    session.get("/keys", expect=403)
    assert provider.fetches == 1


def test_staff_need_an_assignment_and_the_audit_names_the_issuer(api, provider, integrate, customer):
    integrate(jwt_roles_claim="realm_access.roles", jwt_default_kind="staff")
    name = unique()
    session = Session(api.http, provider.token(name, keepbook_kind=None, realm_access={"roles": ["advisor", "other"]}))
    assert session.get(f"{C(customer)}/memories", expect=403)["code"] == "not_assigned"
    api.admin.put(f"/staff/{name}{C(customer)}")
    session.get(f"{C(customer)}/memories")
    [entry] = [e for e in api.admin.get("/audit", customer=customer)["items"] if e["action"] == "memories.read"]
    assert (entry["actor"], entry["key_issuer"]) == (f"staff:{name}", f"jwt:{ISSUER}")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"exp": 1}, "expired"),
        ({"exp": None}, "lacks"),
        ({"iss": "https://other.example.com"}, "another issuer"),
        ({"aud": "other"}, "another audience"),
        ({"key": ec.generate_private_key(ec.SECP256R1())}, "not signed"),
        ({"key": "s" * 32, "algorithm": "HS256"}, "not signed"),
        ({"algorithm": "none"}, "not signed"),
        ({"kid": "other"}, "not signed"),
        ({"keepbook_kind": None}, "keepbook_kind"),
        ({"keepbook_kind": "system"}, "keepbook_kind"),
        ({"keepbook_kind": "staff"}, "keepbook_roles"),
        ({"sub": "x" * 129}, "sub"),
    ],
)
def test_a_bad_token_is_refused_with_its_reason(api, provider, customer, change, reason):
    refusal = Session(api.http, provider.token(customer, **change)).get(f"{C(customer)}/memories", expect=401)
    assert reason in refusal["detail"]


def test_unknown_key_ids_do_not_each_cause_a_fetch(api, provider, customer):
    for number in range(5):
        Session(api.http, provider.token(customer, kid=str(number))).get(f"{C(customer)}/memories", expect=401)
    assert provider.fetches <= 2


def test_a_token_is_no_key_where_sign_in_is_not_set_up(api, customer):
    assert Session(api.http, Provider().token(customer)).get(f"{C(customer)}/memories", expect=401)


def test_a_provider_that_is_down_is_an_outage_and_not_a_refusal(api, provider, customer):
    provider.status = 500
    refusal = Session(api.http, provider.token(customer)).get(f"{C(customer)}/memories", expect=503)
    assert refusal["code"] == "jwks_unavailable"


@pytest.mark.parametrize(
    "values",
    [
        {"jwt_jwks_url": f"{ISSUER}/jwks", "jwt_issuer": ISSUER},
        {"jwt_issuer": ISSUER, "jwt_audience": "keepbook"},
        {"jwt_jwks_url": "http://login.example.com/jwks", "jwt_issuer": ISSUER, "jwt_audience": "keepbook"},
        {"cors_origins": "*"},
        {"cors_origins": f"{ORIGIN}/page"},
    ],
)
def test_settings_that_would_be_unsafe_are_refused(values):
    with pytest.raises(ValidationError):
        IntegrationSettings(**values)


def preflight(app, origin):
    asked = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization,idempotency-key"}
    return app.test_client().options("/api/v1/customers/c/recall", headers={"Origin": origin, **asked})


def test_only_listed_origins_may_call_from_a_browser(app, integrate):
    assert "Access-Control-Allow-Origin" not in preflight(app, ORIGIN).headers
    integrate(cors_origins=f"{ORIGIN}/, http://localhost:3000")
    shared = create_app()
    allowed = preflight(shared, ORIGIN)
    assert (allowed.status_code, allowed.headers["Access-Control-Allow-Origin"]) == (200, ORIGIN)
    assert "idempotency-key" in allowed.headers["Access-Control-Allow-Headers"]
    assert "Access-Control-Allow-Credentials" not in allowed.headers
    for other in (f"{ORIGIN}.example.net", "https://appxexample.com", "null"):
        assert "Access-Control-Allow-Origin" not in preflight(shared, other).headers
    refused = shared.test_client().post("/api/v1/customers/c/recall", headers={"Origin": ORIGIN})
    assert (refused.status_code, refused.headers["Access-Control-Allow-Origin"]) == (401, ORIGIN)
