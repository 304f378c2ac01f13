"""What each way in adds to recall over plain HTTP, and how soon the command line answers."""

import asyncio
import inspect
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AsyncExitStack
from itertools import cycle
from typing import Any

import httpx2
import mcp
from mcp.client.streamable_http import streamable_http_client

from benchmarks import datasets
from benchmarks.harness import Bench
from benchmarks.peer.session import ROOT
from benchmarks.results import Row, milliseconds, percentile
from keepbook.stack.home import is_free
from keepbook_client import Client
from keepbook_client.langgraph import KeepbookStore
from tests.support.mem0 import mem0_client
from tests.support.stack import BIN
from tests.support.waiting import eventually

ORDER = 25
WARM_UP = 5
PLAIN = "plain HTTP"
EMPTY = "empty "
# The same texts three times: as messages, as Mem0's memories, and as a store's items.
CUSTOMER, MEM0_USER, NAMESPACE = "ways", "ways-mem0", ("ways-store", "memories")

Way = Callable[[str], Any]


def _python_ways(bench: Bench, texts: Sequence[str], cleanup: AsyncExitStack) -> dict[str, Way]:
    client = cleanup.enter_context(Client(bench.api.url, bench.api.key))
    mem0, store = cleanup.enter_context(mem0_client(bench.api.url, bench.api.key)), KeepbookStore(client)
    mem0.add([{"role": "user", "content": text} for text in texts], user_id=MEM0_USER, infer=False)
    for number, text in enumerate(texts):
        store.put(NAMESPACE, str(number), {"text": text})
    return {
        PLAIN: lambda query: bench.api.post(f"/customers/{CUSTOMER}/recall", {"query": query})["messages"],
        "the Python client": lambda query: client.recall(CUSTOMER, query).messages,
        "Mem0's client": lambda query: mem0.search(query, filters={"user_id": MEM0_USER})["results"],
        "the LangGraph store": lambda query: store.search(NAMESPACE, query=query),
    }


def _serve_mcp(command: Sequence[str], environ: dict[str, str], cleanup: AsyncExitStack) -> str:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = cleanup.enter_context(subprocess.Popen([*command, str(port)], env=environ, stderr=subprocess.DEVNULL))
    cleanup.callback(server.terminate)
    eventually(lambda: not is_free(port))
    return f"http://127.0.0.1:{port}/mcp"


async def _mcp_way(server: Any, cleanup: AsyncExitStack) -> Way:
    session = await cleanup.enter_async_context(mcp.Client(server))

    async def recall(query: str) -> bool:
        return not (await session.call_tool("recall", {"query": query})).is_error

    return recall


async def _mcp_ways(bench: Bench, cleanup: AsyncExitStack) -> dict[str, Way]:
    key = bench.api.key  # The key that the other ways use: a customer's would add the rate limit's count.
    environ = {**os.environ, "KEEPBOOK_KEY": key, "KEEPBOOK_CUSTOMER": CUSTOMER}
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, trust_env=False)
    await cleanup.enter_async_context(http)
    servers = {
        "MCP": ([str(BIN / "keepbook"), "mcp"], ["--http", "--port"]),
        f"{EMPTY}MCP": ([sys.executable, "-P", str(ROOT / "benchmarks" / "empty_tool.py")], []),
    }
    ways = {}
    for name, (command, over_http) in servers.items():
        stdio = mcp.StdioServerParameters(command=command[0], args=command[1:], env=environ)
        streamable = streamable_http_client(_serve_mcp([*command, *over_http], environ, cleanup), http_client=http)
        ways[f"{name} over stdio"] = await _mcp_way(stdio, cleanup)
        ways[f"{name} over HTTP"] = await _mcp_way(streamable, cleanup)
    return ways


async def _medians(bench: Bench, texts: Sequence[str], queries: Sequence[str]) -> dict[str, float]:
    """The ways take turns, so that noise falls on all alike. No query is asked twice, so none is cached."""
    async with AsyncExitStack() as cleanup:
        ways = _python_ways(bench, texts, cleanup) | await _mcp_ways(bench, cleanup)
        bench.rest()
        samples: dict[str, list[float]] = {name: [] for name in ways}
        for query, name in zip(queries, cycle(ways)):
            started = time.perf_counter()
            found = ways[name](query)
            if not (await found if inspect.isawaitable(found) else found):
                raise RuntimeError(f"Recall through {name} found nothing.")
            samples[name].append((time.perf_counter() - started) * 1000)
    return {name: percentile(own[WARM_UP:], 50) for name, own in samples.items()}


def measure(bench: Bench) -> Iterator[Row]:
    history = datasets.history(bench.data, bench.size(300, 20))
    bench.load(CUSTOMER, history)
    questions = list(dict.fromkeys(line["question"] for line in datasets.read(bench.data, "locomo.questions")))
    queries = questions[: 8 * (WARM_UP + bench.size(150, 3))]
    medians = asyncio.run(_medians(bench, [message["content"] for message in history], queries))
    plain = medians.pop(PLAIN)
    floors = {name.removeprefix(EMPTY): medians.pop(name) for name in list(medians) if name.startswith(EMPTY)}
    for name, median in medians.items():
        note = f"medians: {median:.1f} ms against {plain:.1f} ms, {len(history)} texts"
        note += f"; a tool that does nothing takes {floors[name]:.1f} ms" if name in floors else ""
        yield Row(f"Recall through {name}, beyond plain HTTP", median - plain, "ms", at_most=3, note=note)
    runs = [milliseconds(subprocess.check_output, [BIN / "keepbook", "--help"]) for _ in range(bench.size(11, 1))]
    yield Row("`keepbook --help`, median", percentile(runs, 50), "ms", at_most=300)
