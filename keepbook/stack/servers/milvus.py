import sys

from keepbook.stack.home import Home
from keepbook.stack.parts import Process, Server
from keepbook.stack.servers import answers
from storage import vectors


def prepare(home: Home) -> Process:
    port = home.port("milvus")
    command = [sys.executable, "-m", "milvus_lite", "server", f"--data-dir={home.folder('milvus')}"]
    # It binds every interface by default, and concurrent writers corrupt its log.
    command += ["--host=127.0.0.1", f"--port={port}", "--max-workers=1"]
    return Process("milvus", command, answers(vectors.ping), {SERVER.setting: f"http://127.0.0.1:{port}"})


SERVER = Server("KEEPBOOK_MILVUS_URL", prepare)
