from contextlib import closing

from keepbook.stack.home import Home
from keepbook.stack.supervisor import Supervisor
from tests.support.api import Api, unique
from tests.support.stack import Stack

STORES = ("MYSQL", "REDIS", "MILVUS", "NEO4J")


def test_a_second_set_of_processes_needs_only_the_stores_urls(stack, live, tmp_path):
    env, first = stack.env(), Supervisor(Home(stack.home))
    second = Stack(tmp_path / "home", **{f"KEEPBOOK_{store}_URL": env[f"KEEPBOOK_{store}_URL"] for store in STORES})
    background = [name for name in first.processes() if name.startswith(("worker-", "relay"))]
    customer = unique()
    second.run("up", "--detach")
    try:
        assert not {store.lower() for store in STORES} & second.status()["processes"].keys()
        other = Api(second.env()["KEEPBOOK_URL"], live.admin.key)
        with closing(other.http):
            other.say(customer, "我是保守型")
            assert [memory["value"] for memory in other.recall(customer, "风险")["memories"]] == ["low"]
            for name in background:
                first.stop(name)
            live.say(customer, "我改成激进型了")
            assert [memory["value"] for memory in other.recall(customer, "风险")["memories"]] == ["high"]
    finally:
        first.start(*background)
        second.run("down")
    live.say(customer, "我喜欢黄金")
