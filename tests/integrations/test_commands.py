import json
import os

import pytest
from click.testing import CliRunner

from keepbook import following
from keepbook.cli import main
from keepbook.stack.home import Home
from tests.support.api import C, Session, unique


@pytest.fixture
def keepbook(api, monkeypatch):
    """The command line in this process. Where it would wait for the workers, the test does their work first."""
    finish = following._finish
    monkeypatch.setattr(following, "_finish", lambda receipt: (api.work(), finish(receipt))[1])
    monkeypatch.setattr(Home, "enter", lambda self: None)
    monkeypatch.setitem(os.environ, "COLUMNS", "200")

    def run(*arguments, status=0, **options):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in arguments else result

    return run


def test_keys_and_assignments(api, keepbook, customer):
    name = unique()
    advisor = Session(api.http, keepbook("keys", "issue", "staff", name, "--role", "advisor").stdout.strip())
    keepbook("assign", name, customer)
    advisor.get(f"{C(customer)}/memories")
    assert keepbook("assign", name, customer, "--withdraw", "--json")["assigned"] is False
    advisor.get(f"{C(customer)}/memories", expect=403)
    newest = keepbook("keys", "--json")[0]
    keepbook("keys", "revoke", newest["id"])
    advisor.get("/me", expect=401)
    assert "revoked" in keepbook("keys", "list", "--limit", 1).stdout
    assert "roles" in keepbook("keys", "issue", "staff", name, status=1).stderr
    assert "--expires" in keepbook("keys", "issue", "customer", name, "--expires", "soon", status=2).stderr


def test_an_export_over_an_older_file_is_readable_by_its_owner_alone(api, keepbook, customer, tmp_path):
    api.say(customer, "I like gold.")
    file = tmp_path / "export.json"
    file.touch()
    file.chmod(0o644)
    keepbook("export", customer, "-o", file)
    assert (file.stat().st_mode & 0o777, "gold" in file.read_text()) == (0o600, True)


def test_erasing_a_mistyped_id_says_that_nothing_is_held(api, keepbook, customer):
    api.say(customer, "I like gold.")
    assert "Nothing is held" in keepbook("forget", f"{customer}x", "--all", "--yes").stderr
    assert "Nothing is held" not in keepbook("forget", customer, "--all", "--yes").stderr


def test_remember_recall_and_forget(api, keepbook, customer):
    [memory] = keepbook("remember", customer, "I prefer low risk investments.", "--json")["memories"]
    assert (memory["key"], memory["value"]) == ("preference:risk_level", "low")
    keepbook("remember", customer, "12", "--key", "preference:horizon")
    assert "low" in keepbook("recall", customer, "risk").stdout
    assert keepbook("forget", customer, memory["id"], "--json")["status"] == "done"
    assert [found["value"] for found in keepbook("recall", customer, "--json")["memories"]] == [12]
    keepbook("forget", customer, status=2)
    keepbook("forget", customer, "--all", input="n\n", status=1)
    assert api.values(customer) == {"preference:horizon": 12}
    keepbook("forget", customer, "--all", "--yes")
    assert "Nothing was found" in keepbook("recall", customer, "risk").stdout


@pytest.mark.parametrize(
    "saved",
    [
        lambda rows: json.dumps({"count": 3, "results": rows}, indent=2),
        lambda rows: json.dumps([{"results": rows[:1]}, {"results": rows[1:]}]),
        lambda rows: "\ufeff" + "\r\n\r\n".join(map(json.dumps, rows)),
    ],
    ids=["a reply", "pages", "lines"],
)
def test_a_mem0_export_keeps_its_ids_doubles_nothing_and_revives_nothing(keepbook, mem0, customer, tmp_path, saved):
    id, file = unique("id"), tmp_path / "mem0.json"
    first = {"id": id, "memory": "Is vegetarian", "user_id": customer, "agent_id": None, "hash": "x"}
    dated = {"metadata": {"n": 1}, "created_at": "2024-07-01T12:00:00.5-07:00", "categories": ["food"]}
    rows = [first | dated, {"user_id": customer}, {"memory": "Plays go", "user_id": customer}]
    file.write_text(saved(rows), "utf-8")

    def imported():
        assert "memory: Missing" in keepbook("import", file, status=1).stderr
        return sorted(found["memory"] for found in mem0.get_all(filters={"user_id": customer})["results"])

    assert imported() == imported() == ["Is vegetarian", "Plays go"]
    assert (mem0.get(id)["metadata"], mem0.get(id)["created_at"]) == ({"n": 1}, "2024-07-01T19:00:00.500000Z")
    mem0.delete(id)
    assert imported() == ["Plays go"]
    mem0.delete_users(user_id=customer)
    assert imported() == []
