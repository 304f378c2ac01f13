import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def example(api, customer, tmp_path):
    def run(name, *arguments, **environ):
        ours = {"KEEPBOOK_URL": api.url, "KEEPBOOK_KEY": api.key}
        quiet = {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(tmp_path), "LANGSMITH_TRACING": "false"}
        command = [sys.executable, EXAMPLES / name, *arguments, customer]
        result = subprocess.run(command, env=os.environ | ours | quiet | environ, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


def test_an_own_agent_is_told_on_friday_what_was_said_on_monday(example, endpoint, processes):
    processes.relay()
    processes.worker()
    endpoint.replies = ["Noted.", "A deposit would suit you."]
    printed = example("own_agent.py", "scripted", OPENAI_BASE_URL=endpoint.url, OPENAI_API_KEY="none")
    monday, friday = (request["messages"][0]["content"] for request in endpoint.requests)
    assert ("low risk" in monday, "low risk" in friday) == (False, True)
    assert printed.endswith("A deposit would suit you.\n")


def test_a_langgraph_graph_finds_what_an_earlier_turn_stored(example):
    assert example("langgraph_agent.py") == "['My daughter plays the violin.']\n"


def test_mem0s_client_needs_only_a_host_and_a_key(example):
    assert example("from_mem0.py") == "I'm allergic to peanuts. {'topic': 'health'}\n"
