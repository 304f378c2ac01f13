from contextlib import closing

from tests.support.api import Api, unique
from tests.support.stack import Stack


def test_a_backup_restores_whole_into_a_new_home(stack, live, tmp_path):
    customer, file = unique(), tmp_path / "ledger.sql"
    live.say(customer, "我是保守型 😀", "我喜欢黄金", "It's a \\ backslash")
    live.say(customer, "我改成激进型了")

    def state(api):
        return api.memories(customer, status="all"), api.profile(customer), api.recall(customer, "风险")

    stack.run("backup", file)
    assert "holds customers" in stack.run("restore", file, check=False).stderr
    (tmp_path / "cut.sql").write_bytes(file.read_bytes()[:-200])
    assert "not a whole backup" in stack.run("restore", tmp_path / "cut.sql", check=False).stderr

    new = Stack(tmp_path / "home", KEEPBOOK_WITHOUT="neo4j")
    try:
        new.run("up", "--detach")
        new.run("restore", file)
        new.run("rebuild")
        api = Api(new.env()["KEEPBOOK_URL"], live.admin.key)
        with closing(api.http):
            assert state(api) == state(live)
    finally:
        new.run("down")
