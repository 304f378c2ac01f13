"""What Mem0 needs, fetched once and kept in the cache: its Python, PostgreSQL, and the data sets' vectors."""

import hashlib
import os
import secrets
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import datasets
from keepbook.output import step
from keepbook.stack import packages
from storage.models.embedder import embedder
from storage.settings import settings

REQUIREMENTS = Path(__file__).with_name("requirements.txt")


def python() -> Path:
    """From conda-forge, because PyPI does not carry the spaCy model that Mem0's keyword search needs."""
    prefix = packages.install("Python and spaCy for Mem0", "python=3.11", "spacy-model-en_core_web_sm")
    installed = prefix / REQUIREMENTS.name
    if not installed.exists() or installed.read_bytes() != REQUIREMENTS.read_bytes():
        with step("Installing Mem0"):
            command = ["uv", "pip", "install", "--quiet", "--no-config", "--python", str(prefix / "bin" / "python")]
            subprocess.run([*command, "-r", str(REQUIREMENTS)], check=True)
        shutil.copy(REQUIREMENTS, installed)
    return prefix / "bin" / "python"


def vectors(data: Path) -> Path:
    """Our embedder's vector for each message, by a digest of its text, for the loads that are not timed."""
    messages = [message for name in ("locomo", "lifebench") for message in datasets.read(data, f"{name}.messages")]
    texts = sorted({message["content"] for message in (*messages, *datasets.named(messages))})
    digests = [hashlib.sha256(text.encode()).hexdigest() for text in texts]
    name = hashlib.sha256("".join([settings().embedding_model, *digests]).encode()).hexdigest()[:16]
    path = settings().cache_dir / "bench" / f"{name}.npz"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with step("Embedding the data sets for Mem0"):
            np.savez(draft := path.with_suffix(".new.npz"), digests=digests, vectors=embedder().embed(texts))
        draft.replace(path)
    return path


@contextmanager
def postgres(port: int) -> Iterator[str]:
    """A scratch PostgreSQL with pgvector and its default, durable settings. Yields its URL."""
    # It refuses to run as root, and no other user can read root's cache, so it is installed beside its data.
    user, password = "nobody" if os.geteuid() == 0 else None, secrets.token_hex(16)
    with tempfile.TemporaryDirectory(prefix="keepbook-bench-") as folder:
        prefix = Path(folder, "programs")
        with packages.fetching("PostgreSQL"), step("Installing PostgreSQL with pgvector"):
            packages.install_into(prefix, "postgresql=18", "pgvector")
        Path(folder, "password").write_text(password)
        if user:
            shutil.chown(folder, user)
        yield from _serve(prefix / "bin", folder, port, password, user)


def _serve(programs: Path, folder: str, port: int, password: str, user: str | None) -> Iterator[str]:
    quiet: dict[str, Any] = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL}
    login = ["-U", "mem0", "-A", "scram-sha-256", "--pwfile=password"]
    subprocess.run([programs / "initdb", "-D", "data", "-E", "UTF8", "--no-sync", *login], check=True, **quiet)
    address = ["-h", "127.0.0.1", "-p", str(port)]
    command = [programs / "postgres", "-D", "data", "-k", "", "-c", "log_min_messages=fatal", *address]
    with subprocess.Popen(command, **quiet) as server:
        try:
            while subprocess.run(
                [programs / "pg_isready", *address, "-U", "mem0", "-d", "postgres"], **quiet
            ).returncode:
                if server.poll() is not None:
                    raise RuntimeError("PostgreSQL did not start.")
                time.sleep(0.1)
            yield f"postgresql://mem0:{password}@127.0.0.1:{port}/postgres"
        finally:
            server.send_signal(signal.SIGINT)  # Its fast shutdown, which waits for no client.
