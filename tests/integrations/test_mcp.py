"""Through the official MCP client, against `keepbook mcp` as a process."""

import asyncio
import json
import os
import socket
import subprocess
from contextlib import asynccontextmanager

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from keepbook.stack.home import is_free
from tests.support.api import C, unique
from tests.support.stack import BIN
from tests.support.waiting import eventually


async def call(session, tool, **arguments):
    result = await session.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.content[0].text


def environment(api, key):
    return {**os.environ, "KEEPBOOK_URL": api.url, "KEEPBOOK_KEY": key}


def test_over_stdio_the_tools_serve_the_named_customer_and_the_model_cannot_name_another(api, customer):
    other = unique()
    theirs = api.post(f"{C(other)}/memories", {"key": "note:pet", "value": "Has a snake"})["id"]
    arguments = ["mcp", "--customer", customer]
    server = StdioServerParameters(command=str(BIN / "keepbook"), args=arguments, env=environment(api, api.key))

    async def converse():
        async with Client(server) as session:
            for tool in (await session.list_tools()).tools:
                assert not any("customer" in name for name in tool.input_schema["properties"])
            await call(session, "remember", words="I prefer low risk investments.")
            id = json.loads(await call(session, "note", name="pet", text="Has a cat"))["id"]
            api.work()
            found = json.loads(await call(session, "recall", query="pet", customer=other, customer_id=other))
            assert {memory["value"] for memory in found["memories"]} == {"low", "Has a cat"}
            assert "low risk" in await call(session, "context", query="What to buy?")
            assert "low" in await call(session, "profile")
            assert (await session.call_tool("forget", {"memory_id": theirs})).is_error
            await call(session, "forget", memory_id=id)

    asyncio.run(converse())
    assert (api.values(customer), api.values(other)) == ({"preference:risk_level": "low"}, {"note:pet": "Has a snake"})


def test_a_key_of_no_one_customer_does_not_start_a_server(api):
    command = [BIN / "keepbook", "mcp"]
    result = subprocess.run(command, env=environment(api, api.key), input="", capture_output=True, text=True)
    assert (result.returncode, "--customer" in result.stderr) == (1, True)


def test_over_http_each_requests_own_key_decides_the_customer(api, processes, customer):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, other = f"http://127.0.0.1:{port}/mcp", unique()
    processes.start(BIN / "keepbook", "mcp", "--http", f"--port={port}", **environment(api, api.key))
    for owner in (customer, other):
        api.post(f"{C(owner)}/memories", {"key": "note:name", "value": f"Is {owner}"})
    issued = api.post("/keys", {"kind": "customer", "subject": customer})
    eventually(lambda: not is_free(port))

    @asynccontextmanager
    async def connected(key, **headers):
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}", **headers}, trust_env=False, timeout=90)
        async with http, Client(streamable_http_client(url, http_client=http)) as session:
            yield session

    async def recalled(session):
        return [memory["value"] for memory in json.loads(await call(session, "recall", query="name"))["memories"]]

    async def converse():
        async with connected(issued["key"]) as own, connected(api.key, **{"X-Keepbook-Customer": other}) as named:
            assert (await recalled(own), await recalled(named)) == ([f"Is {customer}"], [f"Is {other}"])
            assert json.loads(await call(own, "note", name="pet", text="Has a cat"))["status"] == "candidate"
            assert "confirms" in await call(own, "remember", words="I prefer low risk investments.")
            api.delete(f"/keys/{issued['id']}")
            assert (await own.call_tool("recall", {"query": "name"})).is_error

    asyncio.run(converse())
    for_other = {"X-Keepbook-Customer": other}
    assert api.http.post(url, json={}, headers=for_other).status_code == 401
    assert api.session("customer", customer).request("POST", url, {}, for_other).status_code == 403
    assert api.request("POST", url, {}).status_code == 403
