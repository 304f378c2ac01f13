"""The local stack, as a user runs it."""

import json
import os
import signal
import socket
import subprocess
from contextlib import closing

import httpx
import psutil
import pytest

from keepbook.stack.home import Home
from storage.ledger.outbox import QUEUES
from tests.support.api import Api, unique
from tests.support.stack import BIN, Stack
from tests.support.waiting import eventually


def left_running(stack):
    def in_home(process):
        return str(stack.home) in " ".join([process.info["cwd"] or "", *(process.info["cmdline"] or [])])

    return [process.info for process in psutil.process_iter(["cmdline", "cwd"]) if in_home(process)]


@pytest.fixture
def fresh(tmp_path):
    stack = Stack(tmp_path / "home", KEEPBOOK_WITHOUT="neo4j")
    yield stack
    stack.run("down")


def test_the_demo_shows_memories_a_profile_and_a_recall_in_both_languages(stack):
    shown = stack.run("demo").stdout
    for part in ("preference:risk_level", "preference:product:index_fund", '"risk_level":"low"', "[masked]", "/docs"):
        assert part in shown


def test_a_second_up_changes_nothing(stack):
    before = stack.status()["processes"]
    assert "already up" in stack.run("up", "--detach", **stack.env()).stderr
    assert stack.status()["processes"] == before
    assert {"mysql", "redis", "milvus", "neo4j", "api", "relay", "beat", "flower"} <= before.keys()


def test_everything_listens_on_loopback_only(stack):
    processes = [psutil.Process(pid) for pid in stack.status()["processes"].values()]
    sockets = [s for process in (*processes, processes[0].parent()) for s in process.net_connections()]
    listening = {s.laddr.ip.removeprefix("::ffff:") for s in sockets if s.status == psutil.CONN_LISTEN}
    assert listening == {"127.0.0.1"}


def test_flower_shows_the_queues_behind_a_login(stack):
    env = stack.env()
    with httpx.Client(base_url=env["KEEPBOOK_FLOWER_URL"], trust_env=False, timeout=30) as http:
        assert http.get("/broker").status_code == 401
        login = tuple(env["KEEPBOOK_FLOWER_LOGIN"].split(":"))
        eventually(lambda: all(queue in http.get("/broker", auth=login).text for queue in QUEUES))


def test_a_killed_process_is_restarted(stack, live):
    pid = stack.status()["processes"]["relay"]
    os.kill(pid, signal.SIGKILL)
    live.say(unique(), "我是保守型")
    assert stack.status()["processes"]["relay"] not in (0, pid)


def test_an_import_runs_through_the_whole_pipeline(stack, live, tmp_path):
    customer = unique()
    lines = [
        {"customer_id": customer, "conversation_id": "a", "role": "user", "content": t} for t in ("我是保守型", "Hi")
    ]
    (tmp_path / "chat.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert "100%" in stack.run("import", tmp_path / "chat.jsonl").stderr
    assert live.profile(customer)["fields"] == {"risk_level": "low"}


def test_data_survives_ctrl_c_and_a_port_taken_meanwhile(fresh):
    with subprocess.Popen([BIN / "keepbook", "up"], env=fresh.environ, stderr=subprocess.PIPE, text=True) as up:
        assert any("Ctrl-C stops it" in line for line in up.stderr)
        env = fresh.env()
        api = Api(env["KEEPBOOK_URL"], env["KEEPBOOK_ADMIN_KEY"])
        with closing(api.http):
            api.say("c", "我是保守型")
            before = api.recall("c", "风险")
        up.send_signal(signal.SIGINT)
        assert "Traceback" not in up.stderr.read()
    assert (up.returncode, left_running(fresh)) == (0, [])

    with socket.create_server(("127.0.0.1", httpx.URL(env["KEEPBOOK_REDIS_URL"]).port)):
        fresh.run("up", "--detach", **env)  # As in a shell that still has the old settings.
    api = Api(fresh.env()["KEEPBOOK_URL"], env["KEEPBOOK_ADMIN_KEY"])
    with closing(api.http):
        assert api.recall("c", "风险") == before
    fresh.run("down")
    assert left_running(fresh) == []


def test_ctrl_c_during_the_start_leaves_nothing_running(fresh):
    with subprocess.Popen([BIN / "keepbook", "up", "-d"], env=fresh.environ, stderr=subprocess.PIPE, text=True) as up:
        assert any("Starting mysql" in line for line in up.stderr)
        up.send_signal(signal.SIGINT)
        assert "Traceback" not in up.stderr.read()
    assert (up.returncode, left_running(fresh)) == (1, [])


def test_a_chosen_port_that_is_taken_is_named(fresh):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refusal = fresh.run("up", "--detach", check=False, KEEPBOOK_PORT=str(port))
    assert (refusal.returncode, left_running(fresh)) == (1, [])
    assert f"Port {port} is taken" in refusal.stderr


def test_a_failed_download_is_named(fresh, tmp_path):
    empty = {"KEEPBOOK_CACHE_DIR": str(tmp_path / "cache"), "KEEPBOOK_CONDA_CHANNEL": (tmp_path / "none").as_uri()}
    refusal = fresh.run("up", "--detach", check=False, **empty)
    assert (refusal.returncode, left_running(fresh)) == (1, [])
    assert "Could not fetch" in refusal.stderr
    assert "Traceback" not in refusal.stderr


@pytest.mark.parametrize("command", ["env", "drain", "outbox"])
def test_a_command_without_a_stack_says_how_to_start_one(fresh, command):
    assert "keepbook up" in fresh.run(command, check=False).stderr


@pytest.mark.parametrize(("own", "left"), [("", ""), ("bolt://own", "bolt://own")])
def test_a_shell_that_changes_homes_keeps_no_store_of_the_first(fresh, tmp_path, own, left):
    for path, made in ((tmp_path / "first", {"KEEPBOOK_NEO4J_URL": "bolt://first"}), (fresh.home, {})):
        home = Home(path)
        home.create()
        home.state |= {"environment": made, "ready": True}
        home.save()
    enter = f'eval "$(KEEPBOOK_HOME={{}} {BIN}/keepbook env)"'.format
    choose = f"export KEEPBOOK_NEO4J_URL={own}" if own else ":"
    script = f'{enter(tmp_path / "first")}; {choose}; {enter(fresh.home)}; printf %s "$KEEPBOOK_NEO4J_URL"'
    assert subprocess.check_output(["sh", "-ec", script], env=fresh.environ, text=True) == left


def test_a_wrong_setting_is_named(fresh):
    assert "KEEPBOOK_TIMEZONE" in fresh.run("up", "--detach", check=False, KEEPBOOK_TIMEZONE="Mars/Base").stderr
