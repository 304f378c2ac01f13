"""Agents as a firm would add them. Their tools note each call in a folder, and fail or wait as its files say."""

import os
import time
from pathlib import Path

from domain.access import policy
from domain.agents.declaring import Agent, Answer, Fallback, Result, Tool
from domain.agents.tools import RECALL
from storage.errors import Unavailable


def marking(name, result):
    def run(scope, _):
        folder = Path(os.environ["FIRM_FOLDER"])
        with (folder / "calls").open("a") as calls:
            calls.write(f"{name} {scope.input}\n")
        while (folder / f"hold-{name}").exists():
            time.sleep(0.02)
        if (folder / f"down-{name}").exists():
            raise Unavailable("warehouse")
        if (folder / f"broken-{name}").exists():
            raise KeyError(scope.input)
        return result

    return run


RESERVE = Tool("reserve", "Reserve stock.", marking("reserve", Result("reserved", [{"type": "order", "id": 7}])))
SHIP = Tool("ship", "Ship it.", marking("ship", Result("shipped")))
PRICE = Tool(
    "price",
    "The price.",
    marking("price", Result("12")),
    fallback=Fallback("list_price", marking("list", Result("15"))),
)
SURVEY = Tool("survey", "The questionnaire.", lambda *_: Result("PIN: 135790", authoritative={"max_loss": 8}))


def results(scope):
    return Answer(" ".join(str(result.data) for result in scope.results.values()), scope.sources)


def agent(name, *briefing, **options):
    options = {"customer": "optional", "channel": "advisory", "plain": results, **options}
    return Agent(name, "You run a shop.", policy.RUN_SUPPORT, briefing=briefing, **options)


AGENTS = [
    agent("orders", RESERVE, SHIP),
    agent("prices", PRICE),
    agent("surveyor", SURVEY),
    agent("clerk", tools=(RESERVE, SHIP, RECALL)),
    agent("confidant", SHIP, recalls=True),
]
