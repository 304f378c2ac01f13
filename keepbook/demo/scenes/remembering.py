"""A Chinese and an English conversation become memories, a profile and a recall."""

import orjson

from keepbook.demo.stage import Stage
from keepbook.output import out, print_table

ORDER = 10

CHINESE = (
    ("user", "我是保守型，喜欢债券基金，但是不碰股票。"),
    ("assistant", "这笔钱您打算投多久？"),
    ("user", "三年左右"),
    ("user", "我妈只买黄金。对了，我的取款密码是135790。"),
)
ENGLISH = (
    ("user", "We're saving for a down payment on a flat."),
    ("user", "I like index funds but won't touch crypto."),
    ("assistant", "How should we reach you?"),
    ("user", "Email, please."),
)


def _show(stage: Stage, customer: str, query: str) -> None:
    path = f"/customers/{customer}"
    memories = [stage.call("GET", f"{path}/memories/{m['id']}") for m in stage.call("GET", f"{path}/memories")["items"]]
    rows = ([m["key"], m["value"], f"{m['confidence']:.2f}", m["evidence"][0]["quote"]] for m in memories)
    print_table(["memory", "value", "confidence", "evidence"], rows)
    profile = stage.call("GET", f"{path}/profile")
    out.print(f"Profile, version {profile['version']}: {orjson.dumps(profile['fields']).decode()}\n")
    found = stage.call("POST", f"{path}/recall", {"query": query, "limit": 2})
    rows = (
        [kind, hit["content"], f"{hit['score']:.2f}"]
        for kind, hits in (("memory", found["memories"]), ("message", found["messages"]))
        for hit in hits
    )
    print_table(["recall", query, "score"], rows)


def play(stage: Stage) -> None:
    for name, title, turns, query in (
        ("zh", "A conversation in Chinese", CHINESE, "密码和债券"),
        ("en", "A conversation in English", ENGLISH, "What are they saving for?"),
    ):
        stage.heading(title)
        stage.say(stage.customer(name), "first", *turns)
        _show(stage, stage.customer(name), query)
