from tests.access.matrix import EVERYONE, READERS, STAFF, WRITERS, Case, any_
from tests.support.api import unique
from tests.support.runs import ask, request

V1 = "/api/v1"
FIRM = STAFF | {"application"}
FIRM_READERS = READERS - {"customer"}


def new_run(agent, for_customer=True):
    def body(w):
        named = {"customer_id": w.customer} if for_customer else {}
        return "/runs", {"agent": agent, "conversation_id": unique(), "input": "Hello", **named}

    return body


def of_run(path, finished=False):
    def made(w):
        run = request(w.api, "support", customer=w.customer)
        if finished:
            w.api.post(f"/runs/{run['id']}/cancel")
        return f"/runs/{run['id']}{path}", None

    return made


def new_step(for_customer):
    def body(w):
        named = {"customer_id": w.customer} if for_customer else {}
        return "/steps", {"agent": "mine", "run_id": "1", "action": "look", **named}

    return body


def handover(verb):
    def made(w):
        ask(w.api, "support", "转人工", w.customer)
        waiting = w.callers["advisor"].get("/handovers", limit=1000)["items"]
        return f"/handovers/{waiting[-1]['id']}/{verb}", None

    return made


def listing(path, allowed=FIRM):
    return Case(f"GET {V1}{path}", allowed, lambda w: (path, None))


# The analyst needs a model, so tests/agents/test_analyst.py has its case.
CASES = [
    Case(f"POST {V1}/runs", EVERYONE, new_run("support", for_customer=False), "support"),
    Case(f"POST {V1}/runs", WRITERS | {"customer"}, new_run("support"), "support for a customer"),
    Case(f"POST {V1}/runs", WRITERS | {"customer"}, new_run("advisor"), "advisor"),
    Case(f"POST {V1}/runs", {"risk"}, new_run("risk"), "risk"),
    Case(f"GET {V1}/runs/<run>", READERS, of_run("")),
    Case(f"GET {V1}/runs/<run>/stream", READERS, of_run("/stream", finished=True)),
    Case(f"GET {V1}/runs/<run>/steps", FIRM_READERS, of_run("/steps")),
    Case(f"POST {V1}/runs/<run>/cancel", WRITERS, of_run("/cancel")),
    Case(f"GET {V1}/customers/<customer>/runs", FIRM_READERS, lambda w: (f"{w.C}/runs", None)),
    Case(f"POST {V1}/steps", FIRM, new_step(for_customer=False)),
    Case(f"POST {V1}/steps", WRITERS, new_step(for_customer=True), "for a customer"),
    Case(f"GET {V1}/steps", FIRM_READERS, lambda w: (f"/steps?customer_id={w.customer}", None), "of a customer"),
    listing("/agents", EVERYONE),
    *map(listing, ["/steps", "/steps/report", "/steps/alerts", "/handovers"]),
    *(
        Case(f"POST {V1}/handovers/<handover>/{verb}", FIRM_READERS | any_("operator", "admin"), handover(verb))
        for verb in ("claim", "close")
    ),
]
