from tests.access.matrix import EVERYONE, READERS, STAFF, WRITERS, Case, any_
from tests.support import ledger
from tests.support.api import unique

V1 = "/api/v1"
ADMINS, RISK, FIRM = any_("admin"), any_("risk"), STAFF | {"application"}
WORKING = f"{V1}/customers/<customer>/conversations/<conversation>/working"
FACT = f"{V1}/facts/<type>/<id>/<attribute>"
DOCUMENT = {"collection": "policy", "title": "Doors", "content": "The doors are green.", "status": "inactive"}
CASE = {"situation": "A door stuck.", "action": "Oiled it.", "outcome": "It opens."}


def at(path, body=None):
    return lambda w: (path, body)


def document(body=None):
    return lambda w: (f"/knowledge/{w.api.admin.post('/knowledge', DOCUMENT)['id']}", body)


def case(ending=""):
    return lambda w: (f"/experience/{w.api.post('/experience', CASE)['id']}{ending}", None)


def working(body=None):
    return lambda w: (f"{w.C}/conversations/chat/working", body)


def fact(type, written=False, body=None):
    def request(w):
        path = f"/facts/{type}/{w.customer}/{unique()}"
        if written:
            w.api.put(path, {"value": 1})
        return path, body

    return request


def alert(ending=""):
    def request(w):
        w.memory()
        ledger.sql(
            "INSERT INTO risk_alerts (customer_id, rule, subject, severity, evidence, status, created_at)"
            " VALUES (:id, 'assessment_missing', '', 'low', '[]', 'open', NOW())",
            id=ledger.internal_id(w.customer),
        )
        return f"/risk/alerts/{ledger.sql('SELECT MAX(id) FROM risk_alerts')[0][0]}{ending}", None

    return request


CASES = [
    Case(f"POST {V1}/knowledge", ADMINS, at("/knowledge", DOCUMENT)),
    Case(f"POST {V1}/knowledge/files", ADMINS, at("/knowledge/files?collection=policy&name=doors.txt", b"Green.")),
    Case(f"GET {V1}/knowledge", FIRM, at("/knowledge")),
    Case(f"GET {V1}/knowledge/<document>", FIRM, document()),
    Case(f"PUT {V1}/knowledge/<document>", ADMINS, document(DOCUMENT)),
    Case(f"PATCH {V1}/knowledge/<document>", ADMINS, document({"title": "Gates"})),
    Case(f"DELETE {V1}/knowledge/<document>", ADMINS, document()),
    Case(f"POST {V1}/knowledge/search", EVERYONE, at("/knowledge/search", {"query": "doors"})),
    Case(f"POST {WORKING}", WRITERS, working({"items": [{"type": "intent", "content": "Buy"}]})),
    Case(f"GET {WORKING}", READERS, working()),
    Case(f"DELETE {WORKING}", WRITERS, working()),
    Case(f"GET {V1}/facts/<type>/<id>", READERS, lambda w: (f"/facts/customer/{w.customer}", None), "customer"),
    Case(f"GET {V1}/facts/<type>/<id>", FIRM, at("/facts/order/1"), "order"),
    Case(f"GET {FACT}", READERS, fact("customer", written=True), "customer"),
    Case(f"GET {FACT}", READERS, fact("Customer", written=True), "Customer"),
    Case(f"GET {FACT}", FIRM, fact("order", written=True), "order"),
    Case(f"PUT {FACT}", WRITERS, fact("customer", body={"value": 1}), "customer"),
    Case(f"PUT {FACT}", any_("advisor") | {"application"}, fact("order", body={"value": 1}), "order"),
    Case(f"DELETE {FACT}", WRITERS, fact("customer", written=True), "customer"),
    Case(f"POST {V1}/experience", FIRM, at("/experience", CASE)),
    Case(
        f"POST {V1}/experience",
        READERS - {"customer"},
        lambda w: ("/experience", {**CASE, "customer_id": w.customer}),
        "from a customer",
    ),
    Case(f"GET {V1}/experience", FIRM, at("/experience")),
    Case(f"GET {V1}/experience", ADMINS, at("/experience?status=pending"), "pending"),
    Case(f"POST {V1}/experience/search", FIRM, at("/experience/search", {"query": "door"})),
    Case(f"POST {V1}/experience/<case>/approve", ADMINS, case("/approve")),
    Case(f"DELETE {V1}/experience/<case>", ADMINS, case()),
    Case(f"POST {V1}/risk/alerts/scan", RISK, at("/risk/alerts/scan")),
    Case(f"GET {V1}/risk/scans", RISK, at("/risk/scans")),
    Case(f"GET {V1}/risk/alerts", RISK, at("/risk/alerts")),
    Case(f"GET {V1}/risk/alerts/<alert>", RISK, alert()),
    Case(f"POST {V1}/risk/alerts/<alert>/acknowledge", RISK, alert("/acknowledge")),
    Case(f"POST {V1}/risk/alerts/<alert>/close", RISK, alert("/close")),
]
