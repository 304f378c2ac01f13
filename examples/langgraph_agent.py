"""A LangGraph graph whose store is Keepbook. Set KEEPBOOK_URL and KEEPBOOK_KEY. Then:

python examples/langgraph_agent.py [CUSTOMER]
"""

import sys
import uuid
from typing import TypedDict

from langgraph.graph import START, StateGraph
from langgraph.store.base import BaseStore

from keepbook_client.langgraph import KeepbookStore


class Turn(TypedDict, total=False):
    customer: str
    said: str
    known: list[str]


def look_up(turn: Turn, *, store: BaseStore) -> Turn:
    found = store.search((turn["customer"], "memories"), query=turn["said"], limit=1)
    return {"known": [item.value["text"] for item in found]}


def keep(turn: Turn, *, store: BaseStore) -> None:
    if not turn["said"].endswith("?"):
        store.put((turn["customer"], "memories"), str(uuid.uuid4()), {"text": turn["said"]})


graph = StateGraph(Turn).add_sequence([look_up, keep]).add_edge(START, "look_up").compile(store=KeepbookStore())

customer = sys.argv[1] if len(sys.argv) > 1 else "alice"
for said in ("My daughter plays the violin.", "We are moving to Lisbon in May.", "Any gift for a young musician?"):
    turn = graph.invoke({"customer": customer, "said": said})
print(turn["known"])
