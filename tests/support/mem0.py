"""Mem0's real client, which may reach one server and no other."""

import os
import tempfile
import warnings
from contextlib import contextmanager

import httpx

# Both are read on import: Mem0 would report to its makers, and write to the home folder.
os.environ["MEM0_TELEMETRY"] = "False"
os.environ["MEM0_DIR"] = os.path.join(tempfile.gettempdir(), f"keepbook-mem0-{os.getuid()}")  # noqa: PTH118


@contextmanager
def mem0_client(url, key):
    with warnings.catch_warnings():  # Its import changes the filters.
        warnings.simplefilter("ignore")
        from mem0 import MemoryClient
        from mem0.memory.telemetry import client_telemetry
    assert client_telemetry.posthog is None

    def only_ours(request):
        assert str(request.url).startswith(f"{url}/")

    with httpx.Client(trust_env=False, timeout=90, event_hooks={"request": [only_ours]}) as http:
        yield MemoryClient(api_key=key, host=url, client=http)
