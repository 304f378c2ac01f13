"""Asking agents, and scripting the model that drives them."""

import json

from tests.support import ledger
from tests.support.api import unique


def request(session, agent, input="Hello", customer=None, conversation=None, **options):
    body = {"agent": agent, "conversation_id": conversation or unique(), "input": input}
    return session.post("/runs", body | ({"customer_id": customer} if customer else {}), **options)


def read(session, accepted, **query):
    return session.get(f"/runs/{accepted['id']}", **query)


def ask(api, agent, input="Hello", customer=None, session=None, **options):
    """A run, after one pass of the background work."""
    accepted = request(session or api, agent, input, customer, **options)
    api.work()
    return read(session or api, accepted)


def next_try(api, run):
    ledger.sql("UPDATE agent_runs SET due_at = NOW(6) WHERE receipt = :ref", ref=run["id"])
    ledger.skip_waits()
    api.work()
    return read(api, run)


def steps(session, run, *names):
    items = session.get(f"/runs/{run['id']}/steps")["items"]
    return [tuple(step[name] for name in names) for step in items] if names else items


def calls(folder):
    return (folder / "calls").read_text().splitlines() if (folder / "calls").exists() else []


def call(name, arguments=None):
    """The model's reply that calls a tool."""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments or {})
    return {"tool_calls": [{"id": unique("call"), "type": "function", "function": {"name": name, "arguments": text}}]}


def script(model, *replies):
    """Script the agent's turns alone, whenever extraction asks in between. Returns the agent's requests."""
    left, requests = list(replies), []

    def reply(request):
        if "response_format" in request:
            return '{"facts": []}'
        requests.append(request)
        turn = left.pop(0) if len(left) > 1 else left[0]
        return turn(request) if callable(turn) else turn

    model.replies = [reply]
    return requests
